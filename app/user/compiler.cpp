#include "app/user/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/support/files.hpp"
#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

/// nvcc hands its arguments to a shell, so the user's paths and macros stand in this text instead.
std::string text_of(const Unit& unit, const BuildOptions& options) {
  std::string text = unit.opening + "\n#line 1 \"--define\"\n";
  for (const Defines* defines : {&options.defines, &unit.defines}) {
    for (const auto& [name, value] : *defines) text += fmt::format("#define {} {}\n", name, value);
  }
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

}  // namespace

std::string CompileError::first_error() const {
  const std::vector<std::string> lines = lines_of(messages);
  const auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("error:") != std::string::npos || line.find("error ") != std::string::npos;
  });
  return found == lines.end() ? "" : *found;
}

Compiler::Compiler(RunErrand run_errand, BuildOptions options, OpenMachine& machine)
    : run_errand_(std::move(run_errand)), options_(std::move(options)), machine_(machine) {}

int Compiler::capability() {
  const std::scoped_lock lock(mutex_);
  machine_.open_gpu();
  const std::optional<GpuInfo>& gpu = machine_.description().gpu;
  return std::stoi(fmt::format("{}", fmt::join(split(gpu ? gpu->compute_capability : "9.0", "."), "")));
}

BuiltLibrary Compiler::library(const Unit& unit) {
  const nlohmann::json answer =
      run_errand_(Errand::build, {{"text", text_of(unit, options_)},
                                  {"build", unit.build},
                                  {"old", unit.old},
                                  {"capability", unit.build == Build::cpp_workload ? 0 : capability()},
                                  {"file", unit.file.string()}});
  require_success(answer);
  const std::string said = without_statistics(answer.at("log"));
  if (!answer.contains("path"))
    throw CompileError(unit.file.string() + " does not compile; see the compiler's message above", said);
  const std::scoped_lock lock(mutex_);
  if (!said.empty() && unit.build != Build::program && !unit.old) warnings_.insert(said);
  return {answer["path"].get<std::string>(), answer["log"], answer["ptx"]};
}

void* symbol_in(const fs::path& library, const char* symbol, bool lazy) {
  // It is never unloaded, since OpenMP's threads may outlive the race inside it.
  void* handle = dlopen(library.c_str(), (lazy ? RTLD_LAZY : RTLD_NOW) | RTLD_LOCAL);
  void* address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address != nullptr) return address;
  std::string why = dlerror();
  if (why.starts_with(library.string() + ": ")) why.erase(0, library.string().size() + 2);
  throw std::runtime_error(fmt::format(
      "compiles, but does not load: {}; name a library that it needs with --nvcc-flag=-lNAME", why));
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
