// How a file launches its own kernel.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish::user {

using Dim3 = std::array<int, 3>;

inline double threads_in(Dim3 block) { return 1.0 * block[0] * block[1] * block[2]; }
inline constexpr int most_block_threads = 1024;  // On every card that CUDA 12 supports.

struct OwnLaunch {
  LaunchSource source = LaunchSource::text;
  Dim3 block{};
  std::optional<Dim3> grid;  ///< At the file's own size.
  std::optional<int> shared_bytes;
  bool grid_is_literal = false;  ///< The text gives it as a number, and not as a size divided by a tile.
  std::vector<std::optional<std::int64_t>> arguments;  ///< Each integer parameter's value.
};

}  // namespace photofinish::user
