// Builds a user's file with the compilers on PATH.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "app/machine/machine.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::user {

/// The compiler's own words go with the one line of the refusal.
struct CompileError : UsageError {
  CompileError(const std::string& line, std::string compiler_said)
      : UsageError(line), messages(std::move(compiler_said)) {}

  /// The line of the messages that has the first error.
  [[nodiscard]] std::string first_error() const;

  std::string messages;
};

/// What the command line says about building.
struct BuildOptions {
  std::vector<std::pair<std::string, std::string>> defines;
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> flags;
};

enum class Language : std::uint8_t { cuda, cpp };

/// A file, with text of ours before and after it.
struct Unit {
  std::filesystem::path file;
  Language language = Language::cuda;
  std::string opening;
  std::string ending;
};

struct Product {
  std::filesystem::path path;
  std::string log;
};

class Compiler {
 public:
  /// Products are kept in `folder`, where another process finds them again. CUDA is built for the machine's
  /// card, or for sm_90a if it has none.
  Compiler(std::filesystem::path folder, BuildOptions options, OpenMachine& machine);

  /// The log has what ptxas says of each kernel.
  Product device_code(const Unit& unit);

  /// Builds a shared library, loads it for good, and returns the address of `symbol` in it. With `lazy`, it
  /// may name functions that are missing, as long as it never calls them.
  void* load(const Unit& unit, const char* symbol, bool lazy);

  /// What the compiler said of the files that it did build, each thing once.
  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

 private:
  Product build(const Unit& unit, const std::vector<std::string>& flags);
  std::vector<std::string> command_for(const Unit& unit);

  std::filesystem::path folder_;
  BuildOptions options_;
  OpenMachine& machine_;
  std::set<std::string> warnings_;
};

/// nvcc's flag for a card, such as 75 for sm_75, given what `nvcc --list-gpu-code` prints. It asks for
/// machine code, which even a driver older than nvcc runs. A card that is newer than nvcc gets PTX.
std::string code_flag(int capability, const std::string& known_codes);

/// Throws a UsageError that names the cause, unless a compiler could read the file.
void require_source_text(const std::filesystem::path& path);

}  // namespace photofinish::user
