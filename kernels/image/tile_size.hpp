// The shared memory of a tiled window kernel, so that a caller can tell beforehand whether a block fits.
#pragma once

#include <cstddef>

#include "kernels/launch.hpp"

namespace photofinish::kernels {

/// The samples of a block's tile: its own, and the halo that their windows reach.
constexpr std::size_t tile_samples(Block block, int radius_x, int radius_y, int channels) {
  const int columns = block.x + 2 * radius_x * channels;
  const int rows = block.y + 2 * radius_y;
  return static_cast<std::size_t>(columns) * rows;
}

}  // namespace photofinish::kernels
