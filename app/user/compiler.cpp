#include "app/user/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/support/embedded.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

constexpr double compile_limit_s = 300;
constexpr std::size_t longest_source_bytes = 10'000'000;

/// nvcc hands its arguments to a shell, so the user's paths and macros stand in this text instead.
std::string text_of(const Unit& unit, const BuildOptions& options) {
  std::string text = unit.opening + "\n#line 1 \"--define\"\n";
  for (const auto& [name, value] : options.defines) text += fmt::format("#define {} {}\n", name, value);
  return text + fmt::format("#include \"{}\"\n{}\n", fs::absolute(unit.file).string(), unit.ending);
}

std::string without_statistics(const std::string& log) {
  std::string text;
  for (const std::string& line : lines_of(log)) {
    const bool statistics = line.starts_with("ptxas info") || line.ends_with("bytes spill loads");
    if (!statistics && !line.empty()) text += printable(line) + "\n";
  }
  return text;
}

int capability_of(const std::optional<GpuInfo>& gpu) {
  return std::stoi(fmt::format("{}", fmt::join(split(gpu ? gpu->compute_capability : "9.0", "."), "")));
}

ProcessResult run_compiler(const std::vector<std::string>& command, const Unit& unit,
                           const fs::path& folder) {
  try {
    return run_process(command, compile_limit_s, {{"TMPDIR", folder}});
  } catch (const std::system_error&) {
    throw UsageError(fmt::format(
        "{} needs {}, and there is none on PATH; install {}, or install micromamba and use ./run.sh, which "
        "brings one",
        unit.file.string(), command[0],
        unit.language == Language::cuda ? "the CUDA toolkit and add its bin folder" : "g++ or set CXX"));
  }
}

}  // namespace

std::string code_flag(int capability, const std::string& known_codes) {
  int nearest = 0;
  for (const std::string& line : lines_of(known_codes)) {
    const int each = line.starts_with("sm_") ? parse_number<int>(line.substr(3)).value_or(0) : 0;
    if (each <= capability) nearest = std::max(nearest, each);
  }
  if (nearest == 0)
    throw UsageError(
        fmt::format("this nvcc cannot compile for sm_{}; put one of CUDA 12 on PATH", capability));
  // The machine code beside the PTX is there only so that ptxas tells of the kernels.
  if (nearest < capability)
    return fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", nearest);
  return fmt::format("-gencode=arch=compute_{0}{1},code=sm_{0}{1}", capability, capability == 90 ? "a" : "");
}

std::string CompileError::first_error() const {
  const std::vector<std::string> lines = lines_of(messages);
  const auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("error:") != std::string::npos || line.find("error ") != std::string::npos;
  });
  return found == lines.end() ? "" : *found;
}

Compiler::Compiler(fs::path folder, BuildOptions options, OpenMachine& machine)
    : folder_(std::move(folder)), options_(std::move(options)), machine_(machine) {}

std::vector<std::string> Compiler::command_for(const Unit& unit) {
  std::vector<std::string> command = split(environment("CXX").empty() ? "c++" : environment("CXX"), " ");
  std::erase(command, "");
  if (unit.language == Language::cuda) {
    machine_.open_gpu();
    command = {"nvcc", "-Wno-deprecated-gpu-targets",
               code_flag(capability_of(machine_.description().gpu),
                         run_compiler({"nvcc", "--list-gpu-code"}, unit, folder_).out)};
  }
  command.insert(command.end(), {"-std=c++20", "-O3", "-I", folder_ / "include"});
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("include/")) continue;
    fs::create_directories((folder_ / path).parent_path());
    write_file(folder_ / path, text);
  }
  for (std::size_t i = 0; i < options_.include_folders.size(); ++i) {
    const fs::path link = folder_ / fmt::format("include-{}", i);
    if (!fs::is_symlink(link)) fs::create_directory_symlink(fs::absolute(options_.include_folders[i]), link);
    command.insert(command.end(), {"-I", link});
  }
  return command;
}

Product Compiler::build(const Unit& unit, const std::vector<std::string>& flags) {
  const std::string text = text_of(unit, options_);
  const std::string key = fmt::format("{} {}", text, fmt::join(flags, " "));
  const fs::path product = folder_ / content_hash(std::as_bytes(std::span(key)));
  const fs::path log = product.string() + ".log";
  if (fs::exists(log)) return {product, read_file(log, longest_source_bytes)};

  const fs::path file = folder_ / (unit.language == Language::cuda ? "photofinish.cu" : "photofinish.cpp");
  write_file(file, text);
  std::vector<std::string> command = command_for(unit);
  command.insert(command.end(), {"-o", product, file});
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), options_.flags.begin(), options_.flags.end());
  const ProcessResult result = run_compiler(command, unit, folder_);
  if (result.timed_out) {
    throw UsageError(fmt::format("{}: the compiler took over {} s; simplify the file", unit.file.string(),
                                 compile_limit_s));
  }
  const std::string said = without_statistics(result.out + result.err);
  if (result.status != 0) {
    const std::string target = unit.language == Language::cuda
                                   ? fmt::format(" for sm_{}", capability_of(machine_.description().gpu))
                                   : "";
    throw CompileError(
        fmt::format("{} does not compile{}; see the compiler's message above", unit.file.string(), target),
        said);
  }
  if (!said.empty()) warnings_.insert(said);
  write_file(log, result.out + result.err);
  return {product, result.out + result.err};
}

Product Compiler::device_code(const Unit& unit) {
  return build(unit, {"-fatbin", "-lineinfo", "-Xptxas", "-v"});
}

void* Compiler::load(const Unit& unit, const char* symbol, bool lazy) {
  // Symbolic binding keeps the file's own functions, main() too, apart from this program's.
  const std::vector<std::string> for_cuda{"-shared",        "-lineinfo", "-Xcompiler",
                                          "-fPIC,-fopenmp", "-Xlinker",  "-Bsymbolic,-z,lazy"};
  const std::vector<std::string> for_cpp{"-shared", "-fPIC", "-fopenmp", "-Wl,-Bsymbolic,-z,lazy"};
  const Product product = build(unit, unit.language == Language::cuda ? for_cuda : for_cpp);
  // It is never unloaded, since OpenMP's threads may outlive the race inside it.
  void* library = dlopen(product.path.c_str(), (lazy ? RTLD_LAZY : RTLD_NOW) | RTLD_LOCAL);
  void* address = library == nullptr ? nullptr : dlsym(library, symbol);
  if (address != nullptr) return address;
  std::string why = dlerror();
  if (why.starts_with(product.path.string() + ": ")) why.erase(0, product.path.string().size() + 2);
  throw UsageError(
      fmt::format("{} compiles, but does not load: {}; name a library that it needs with --nvcc-flag=-lNAME",
                  unit.file.string(), why));
}

void require_source_text(const fs::path& path) {
  const auto refusal = [&](std::string_view why) {
    return UsageError(fmt::format("'{}': {}", path.string(), why));
  };
  std::error_code ignored;
  if (fs::is_other(path, ignored)) throw refusal("it is not a file; save the code as one");
  if (read_file(path, longest_source_bytes).find('\0') != std::string::npos)
    throw refusal("it is not text in UTF-8; save it as that");
  if (fs::absolute(path).string().find_first_of("\"\n\r") != std::string::npos) {
    throw refusal("a compiler cannot include a path with a double quote or a line break; rename it");
  }
}

}  // namespace photofinish::user
