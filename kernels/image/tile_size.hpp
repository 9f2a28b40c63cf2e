// The shared memory of a tiled kernel, so that a caller can tell beforehand whether a block fits.
#pragma once

#include <algorithm>
#include <cstddef>

#include "operators/resize.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::kernels {

/// The samples of a block's tile: its own, and the halo that their windows reach.
constexpr std::size_t tile_samples(Block block, int radius_x, int radius_y, int channels) {
  const int columns = block.x + 2 * radius_x * channels;
  const int rows = block.y + 2 * radius_y;
  return static_cast<std::size_t>(columns) * rows;
}

/// The most samples and rows of the input that lie under a block.
inline Block resize_tile(Block block, const Resize& resize) {
  const auto under = [](int outputs, const ResizeAxis& axis) {
    return static_cast<int>(std::min<double>((outputs - 1) * axis.step + 3.5, axis.length));
  };
  const int channels = resize.in.channels;
  return {under(ceil_div(block.x - 1, channels) + 1, resize.across) * channels, under(block.y, resize.down)};
}

}  // namespace photofinish::kernels
