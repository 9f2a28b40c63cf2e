#include "app/user/kernels/kernel_module.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/support/embedded.hpp"
#include "app/support/mangling.hpp"
#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

/// The number that stands before `words` in a line of ptxas.
std::uint64_t number_before(const std::string& line, std::string_view words) {
  const std::size_t end = line.find(words);
  if (end == std::string::npos) return 0;
  const std::size_t start = line.rfind(' ', end - 1) + 1;
  return parse_number<std::uint64_t>(line.substr(start, end - start)).value_or(0);
}

/// Inline assembly, as for each operation on a half, has braces of its own.
std::string_view up_to_closing_brace(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '{' ? 1 : 0;
    if (text[i] == '}' && --depth == 0) return text.substr(0, i);
  }
  return text;
}

std::string_view body_of(std::string_view ptx, const std::string& symbol) {
  const std::size_t start = ptx.find(".entry " + symbol + "(");
  return start == std::string_view::npos ? "" : up_to_closing_brace(ptx.substr(start));
}

/// The whole PTX if the kernel calls a non-inlined function.
std::string_view code_run_by(std::string_view body, std::string_view ptx) {
  return body.find("call.uni") != std::string_view::npos && ptx.find("\n.func") != std::string_view::npos
             ? ptx
             : body;
}

/// From lines such as: .const .align 4 .b8 mask[100];
std::optional<ConstantArray> unfilled_array_of(std::string_view ptx, const std::string& symbol) {
  std::optional<ConstantArray> largest;
  for (const std::string& line : lines_of(ptx)) {
    const Tokens words = line.starts_with(".const ") && line.ends_with("];") ? tokens_of(line) : Tokens();
    if (words.size() < 5) continue;
    const ConstantArray array{words[words.size() - 5],
                              parse_number<std::size_t>(words[words.size() - 3]).value_or(0)};
    if (code_run_by(body_of(ptx, symbol), ptx).find(array.symbol) != std::string_view::npos &&
        array.bytes > largest.value_or(ConstantArray{}).bytes)
      largest = array;
  }
  return largest;
}

/// An extern "C" symbol has no parameter types, so instantiate a template whose mangled name does.
std::vector<Parameter> parameters_of_c_kernel(Compiler& compiler, const KernelSource& source, Block block,
                                              const std::string& symbol) {
  const std::string probe = fmt::format(
      "template <class... T> __global__ void photofinish_probe(T...) {{}}\n"
      "template <class... T> void* photofinish_probe_for(void (*)(T...)) {{ return "
      "(void*)photofinish_probe<T...>; }}\n"
      "void* photofinish_probed = photofinish_probe_for({});",
      symbol);
  for (const Kernel& each : kernels_in(compiler.library(kernel_unit(source, block, probe)))) {
    if (each.declaration.is_named("photofinish_probe")) return each.declaration.parameters;
  }
  return {};
}

}  // namespace

PtxTraits traits_of(std::string_view ptx, const std::string& symbol) {
  const std::string_view body = body_of(ptx, symbol);
  if (body.empty()) return {};
  const std::string_view code = code_run_by(body, ptx);
  const auto reads = [&](std::string_view name) { return code.find(name) != std::string_view::npos; };
  PtxTraits traits{reads("%tid.x"), reads("%tid.y"), reads("%ctaid.x"), reads("%ctaid.y"), reads("%nctaid")};
  traits.thread_z = reads("%tid.z");
  traits.block_z = reads("%ctaid.z");
  for (const std::string& line : lines_of(ptx)) {
    if (!line.starts_with(".extern .shared")) continue;
    const std::size_t name = line.rfind(' ') + 1;
    traits.dynamic_shared = traits.dynamic_shared || reads(line.substr(name, line.find('[') - name));
  }
  if (const std::size_t bounds = body.find(".maxntid "); bounds != std::string_view::npos)
    traits.most_threads = parse_number<int>(tokens_of(body.substr(bounds, 20)).at(2)).value_or(0);
  return traits;
}

Unit kernel_unit(const KernelSource& source, Block block, std::string ending) {
  return {source.path,
          Build::kernels,
          fmt::format("#line 1 \"photofinish's harness\"\n{}#define PHOTOFINISH_BLOCK_X {}\n#define "
                      "PHOTOFINISH_BLOCK_Y {}",
                      embedded_files().at("data/kernel_harness.cuh"), block.x, block.y),
          std::move(ending),
          source.tuned,
          source.old};
}

/// A kernel's lines in the log are: Compiling entry function, Function properties, its spills, and what it
/// uses.
std::vector<Kernel> kernels_in(const BuiltLibrary& product) {
  std::vector<Kernel> kernels;
  bool own_properties = false;
  for (const std::string& line : lines_of(product.log)) {
    if (line.starts_with("ptxas") && line.find("Compiling entry function '") != std::string::npos) {
      const std::string symbol = split(line, "'").at(1);
      const Declaration declaration = declaration_of(symbol);
      kernels.push_back({symbol,
                         declaration,
                         {.entry = declaration.name},
                         traits_of(product.ptx, symbol),
                         unfilled_array_of(product.ptx, symbol)});
    }
    if (kernels.empty()) continue;
    KernelInfo& info = kernels.back().resources;
    if (std::exchange(own_properties, line.ends_with("properties for " + kernels.back().symbol))) {
      info.spill_bytes = number_before(line, " bytes spill stores");
    }
    if (line.starts_with("ptxas") && line.find(": Used ") != std::string::npos) {
      info.registers = static_cast<int>(number_before(line, " registers"));
      info.shared_bytes = number_before(line, " bytes smem");
    }
  }
  return kernels;
}

Module build_module(Compiler& compiler, const KernelSource& source, Block block, const Tokens& text) {
  const bool instance = source.entry && source.entry->find('<') != std::string::npos;
  // The compiler knows which instance that is, and writes its symbol as the variable's value.
  const std::string ending = instance ? fmt::format(
                                            "#line 1 \"--entry\"\n__device__ void* photofinish_entry = "
                                            "(void*){0}; void* photofinish_instance = (void*){0};",
                                            *source.entry)
                                      : "";
  const BuiltLibrary product = compiler.library(kernel_unit(source, block, ending));
  Module module{product.path, kernels_in(product)};
  constexpr std::string_view entry_is = "photofinish_entry = ";
  if (const std::size_t at = product.ptx.find(entry_is); at != std::string::npos)
    module.entry = product.ptx.substr(at + entry_is.size(), product.ptx.find(';', at) - at - entry_is.size());
  for (Kernel& kernel : module.kernels) {
    std::vector<Parameter>& parameters = kernel.declaration.parameters;
    if (!is_mangled(kernel.symbol))
      parameters = parameters_of_c_kernel(compiler, source, block, kernel.symbol);
    const std::vector<std::string> names =
        parameter_names(text, kernel.declaration.plain_name(), parameters.size());
    for (std::size_t i = 0; i < names.size(); ++i) parameters[i].name = names[i];
  }
  return module;
}

}  // namespace photofinish::user
