// From a user's file to a library that is loaded.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include "app/machine/machine.hpp"
#include "app/user/errands.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::user {

inline constexpr std::size_t longest_source_bytes = 10'000'000;

/// A one-line error, with the compiler's full output.
struct CompileError : UsageError {
  CompileError(const std::string& line, std::string compiler_said)
      : UsageError(line), messages(std::move(compiler_said)) {}

  /// The line of the messages that has the first error.
  [[nodiscard]] std::string first_error() const;

  std::string messages;
};

/// A file, with text of ours before and after it.
struct Unit {
  std::filesystem::path file;
  Build build = Build::kernels;
  std::string opening;
  std::string ending;
  Defines defines;   ///< Besides those for all files.
  bool old = false;  ///< It is what --against names.
};

/// Thread-safe.
class Compiler {
 public:
  /// CUDA is built for the machine's card, or for sm_90a if it has none.
  Compiler(RunErrand run_errand, BuildOptions options, OpenMachine& machine);

  /// The log has ptxas's resource report.
  BuiltLibrary library(const Unit& unit);

  [[nodiscard]] const RunErrand& errands() const { return run_errand_; }

  /// The distinct warnings of the builds that succeeded.
  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] const BuildOptions& options() const { return options_; }

 private:
  int capability();

  RunErrand run_errand_;
  BuildOptions options_;
  OpenMachine& machine_;
  std::mutex mutex_;
  std::set<std::string> warnings_;
};

/// Loads a shared library for good, and returns the address of `symbol` in it. With `lazy`, it may name
/// functions that are missing, as long as it never calls them. Throws std::runtime_error.
void* symbol_in(const std::filesystem::path& library, const char* symbol, bool lazy);

/// Throws a UsageError that names the cause, unless a compiler could read the file.
void require_source_text(const std::filesystem::path& path);

}  // namespace photofinish::user
