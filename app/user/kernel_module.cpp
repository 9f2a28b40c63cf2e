#include "app/user/kernel_module.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <memory>
#include <utility>

#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

/// None for an extern "C" name.
std::optional<std::string> demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

/// The number that stands before `words` in a line of ptxas.
std::uint64_t number_before(const std::string& line, std::string_view words) {
  const std::size_t end = line.find(words);
  if (end == std::string::npos) return 0;
  const std::size_t start = line.rfind(' ', end - 1) + 1;
  return parse_number<std::uint64_t>(line.substr(start, end - start)).value_or(0);
}

/// A kernel's lines are: Compiling entry function, Function properties, its spills, and what it uses.
Module read_kernels(const Product& product) {
  Module module{product.path};
  bool own_properties = false;
  for (const std::string& line : lines_of(product.log)) {
    if (line.starts_with("ptxas") && line.find("Compiling entry function '") != std::string::npos) {
      module.symbols.push_back(split(line, "'").at(1));
      module.resources.emplace_back();
    }
    if (module.symbols.empty()) continue;
    KernelInfo& info = module.resources.back();
    if (std::exchange(own_properties, line.ends_with("properties for " + module.symbols.back()))) {
      info.spill_bytes = number_before(line, " bytes spill stores");
    }
    if (line.starts_with("ptxas") && line.find(": Used ") != std::string::npos) {
      info.registers = static_cast<int>(number_before(line, " registers"));
      info.shared_bytes = number_before(line, " bytes smem");
    }
  }
  return module;
}

Declaration declaration_of(Compiler& compiler, const KernelSource& source, Block block,
                           const std::string& symbol) {
  if (const auto text = demangled(symbol)) return parse_declaration(*text);
  // An extern "C" name tells nothing of its parameters. The name of a template's instance for them does.
  const std::string probe = fmt::format(
      "template <class... T> __global__ void photofinish_probe(T...) {{}}\n"
      "template <class... T> void* photofinish_probe_for(void (*)(T...)) {{ return "
      "(void*)photofinish_probe<T...>; }}\n"
      "void* photofinish_probed = photofinish_probe_for({});",
      symbol);
  for (const std::string& each :
       read_kernels(compiler.device_code(kernel_unit(source, block, probe))).symbols) {
    const Declaration found = parse_declaration(demangled(each).value_or(""));
    if (found.name.starts_with("photofinish_probe<")) return {symbol, found.types};
  }
  return {symbol};
}

}  // namespace

Unit kernel_unit(const KernelSource& source, Block block, std::string ending) {
  return {source.path, Language::cuda,
          fmt::format("#define PHOTOFINISH_BLOCK_X {}\n#define PHOTOFINISH_BLOCK_Y {}", block.x, block.y),
          std::move(ending)};
}

Module build_module(Compiler& compiler, const KernelSource& source, Block block) {
  const bool instance = source.entry && source.entry->find('<') != std::string::npos;
  const std::string ending =
      instance ? fmt::format("#line 1 \"--entry\"\nvoid* photofinish_entry = (void*){};", *source.entry) : "";
  Module module = read_kernels(compiler.device_code(kernel_unit(source, block, ending)));
  for (std::size_t i = 0; i < module.symbols.size(); ++i) {
    module.declarations.push_back(declaration_of(compiler, source, block, module.symbols[i]));
    module.resources[i].file = source.path.filename();
    module.resources[i].entry = module.declarations[i].name;
  }
  return module;
}

}  // namespace photofinish::user
