// A user's kernel file, and how it is to be launched.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "photofinish/launch.hpp"

namespace photofinish::user {

inline constexpr Block default_block{16, 16};

struct KernelSource {
  std::filesystem::path path;  ///< As it was typed.
  std::string variant;         ///< Such as "user-my".
  std::optional<std::string> entry;
  std::optional<Block> outputs_per_block;
  int shared_bytes = 0;
  std::optional<double> tolerance;
};

}  // namespace photofinish::user
