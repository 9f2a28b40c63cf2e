// Runs the compilers on PATH, in the supervisor process. A worker asks through compiler.hpp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/user/build_cache.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::user {

using Defines = std::vector<std::pair<std::string, std::string>>;

/// What the command line says about building.
struct BuildOptions {
  Defines defines;
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> flags;
};

/// What a file is built as. Each is a shared library.
enum class Build : std::uint8_t {
  cpp_workload,
  cuda_workload,
  kernels,  ///< Drops unused host code, which may need files that are missing.
  program,  ///< With its main(), whose launches can be watched.
};

/// Thread-safe.
class Builder {
 public:
  /// Products are left in `folder`.
  Builder(std::filesystem::path folder, BuildOptions options);

  /// The request has the `text` to compile, its kind of `build`, the card's `capability`, and for messages
  /// the user's `file`. The answer has the compiler's `log`; and if that went well, the product's `path` and
  /// its `ptx`.
  nlohmann::json build(const nlohmann::json& request);

 private:
  void lay_out_headers();
  [[nodiscard]] std::vector<std::string> command_for(Build build, int capability,
                                                     const std::string& file) const;
  [[nodiscard]] std::string settings_of(const std::vector<std::string>& command) const;

  std::filesystem::path folder_;
  BuildOptions options_;
  std::once_flag headers_laid_out_;
  std::vector<std::string> include_flags_;
  std::optional<BuildCache> cache_;
};

/// nvcc's flag for a card, such as 75 for sm_75, given what `nvcc --list-gpu-code` prints. It asks for
/// machine code, which even a driver older than nvcc runs. A card that is newer than nvcc gets PTX.
std::string code_flag(int capability, const std::string& known_codes);

}  // namespace photofinish::user
