// A user's kernel file, and how it is to be built and launched.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/launch.hpp"

namespace photofinish::user {

struct Source {
  std::filesystem::path path;  ///< As it was typed.
  std::string variant;         ///< Such as "user-my".
  std::optional<std::string> entry;
  std::vector<std::pair<std::string, std::string>> defines;
  std::optional<Block> outputs_per_block;
  int shared_bytes = 0;
  std::optional<double> tolerance;
};

}  // namespace photofinish::user
