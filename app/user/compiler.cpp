#include "app/user/compiler.hpp"

#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

constexpr double compile_limit_s = 300;

/// None for an extern "C" name.
std::optional<std::string> demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

/// nvcc hands its arguments to a shell, so all that the user typed stands in this file instead.
std::string wrapper(const Source& source, Block block, const std::string& ending) {
  std::string text =
      fmt::format("#define PHOTOFINISH_BLOCK_X {}\n#define PHOTOFINISH_BLOCK_Y {}\n#line 1 \"--define\"\n",
                  block.x, block.y);
  for (const auto& [name, value] : source.defines) text += fmt::format("#define {} {}\n", name, value);
  return text + fmt::format("#include \"{}\"\n{}\n", std::filesystem::absolute(source.path).string(), ending);
}

/// The number that stands before `words` in a line of ptxas.
std::uint64_t number_before(const std::string& line, std::string_view words) {
  const std::size_t end = line.find(words);
  if (end == std::string::npos) return 0;
  const std::size_t start = line.rfind(' ', end - 1) + 1;
  return parse_number<std::uint64_t>(line.substr(start, end - start)).value_or(0);
}

/// A kernel's lines are: Compiling entry function, Function properties, its spills, and what it uses.
void read_kernels(const std::string& log, Module& module) {
  bool own_properties = false;
  for (const std::string& line : lines_of(log)) {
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
}

std::string without_statistics(const std::string& log) {
  std::string text;
  for (const std::string& line : lines_of(log)) {
    const bool statistics = line.starts_with("ptxas info") || line.ends_with("bytes spill loads");
    if (!statistics && !line.empty()) text += printable(line) + "\n";
  }
  return text;
}

}  // namespace

Compiler::Product Compiler::build(const Source& source, Block block, const std::string& ending,
                                  std::vector<std::string> flags) {
  const std::filesystem::path product = folder_.path() / std::to_string(++products_);
  const std::filesystem::path file = folder_.path() / "photofinish.cu";
  write_file(file, wrapper(source, block, ending));
  flags.insert(flags.begin(), {"nvcc", "-std=c++20", "-O3", "-arch=" + architecture_, "-o", product, file});
  ProcessResult result;
  try {
    result = run_process(flags, compile_limit_s, {{"TMPDIR", folder_.path()}});
  } catch (const std::system_error&) {
    throw UsageError(
        "--kernel needs nvcc, and there is none on PATH; install the CUDA toolkit and add its bin folder, "
        "or install micromamba and use ./run.sh, which brings one");
  }
  if (result.timed_out) {
    throw UsageError(
        fmt::format("{}: nvcc took over {} s; simplify the file", source.path.string(), compile_limit_s));
  }
  if (result.status != 0) {
    throw CompileError(fmt::format("{} does not compile for {}; see nvcc's message above",
                                   source.path.string(), architecture_),
                       without_statistics(result.out + result.err));
  }
  return {product, result.out + result.err};
}

Declaration Compiler::declaration_of(const Source& source, Block block, const std::string& symbol) {
  if (const auto text = demangled(symbol)) return parse_declaration(*text);
  const auto [known, fresh] = unmangled_.try_emplace({source.path, symbol}, Declaration{symbol});
  if (!fresh) return known->second;
  // An extern "C" name tells nothing of its parameters. The name of a template's instance for them does.
  Module probed;
  read_kernels(build(source, block,
                     fmt::format("template <class... T> __global__ void photofinish_probe(T...) {{}}\n"
                                 "template <class... T> void* photofinish_probe_for(void (*)(T...)) {{ "
                                 "return (void*)photofinish_probe<T...>; }}\n"
                                 "void* photofinish_probed = photofinish_probe_for({});",
                                 symbol),
                     {"-cubin", "-Xptxas", "-v"})
                   .log,
               probed);
  for (const std::string& each : probed.symbols) {
    const Declaration probe = parse_declaration(demangled(each).value_or(""));
    if (probe.name.starts_with("photofinish_probe<")) known->second.types = probe.types;
  }
  return known->second;
}

Module Compiler::device_code(const Source& source, Block block) {
  const bool instance = source.entry && source.entry->find('<') != std::string::npos;
  const std::string ending =
      instance ? fmt::format("#line 1 \"--entry\"\nvoid* photofinish_entry = (void*){};", *source.entry) : "";
  const Product product = build(source, block, ending, {"-cubin", "-lineinfo", "-Xptxas", "-v"});
  if (const std::string said = without_statistics(product.log); !said.empty()) warnings_.insert(said);
  Module module{product.path};
  read_kernels(product.log, module);
  for (std::size_t i = 0; i < module.symbols.size(); ++i) {
    module.declarations.push_back(declaration_of(source, block, module.symbols[i]));
    module.resources[i].file = source.path.filename();
    module.resources[i].entry = module.declarations[i].name;
  }
  return module;
}

std::filesystem::path Compiler::host_code(const Source& source, Block block, const Signature& signature) {
  const std::string ending = fmt::format(
      "#include <omp.h>\n#line 1 \"photofinish's call of reference\"\n"
      "extern \"C\" void {}(unsigned char* in, unsigned char* out, int width, int height, "
      "int channels, int threads) {{ omp_set_num_threads(threads);\n::reference({}); }}",
      reference_symbol, fmt::join(signature, ", "));
  // Symbolic binding keeps the file's own functions, main() too, apart from this program's.
  return build(source, block, ending,
               {"-shared", "-Xcompiler", "-fPIC,-fopenmp", "-Xlinker", "-Bsymbolic,-z,lazy"})
      .path;
}

std::string architecture_for(const std::optional<GpuInfo>& gpu) {
  const std::string number =
      fmt::format("{}", fmt::join(split(gpu ? gpu->compute_capability : "9.0", "."), ""));
  return fmt::format("sm_{}{}", number, number == "90" ? "a" : "");
}

}  // namespace photofinish::user
