// The shared memory of a tiled kernel, so that a caller can tell beforehand whether a block fits.
#pragma once

#include <algorithm>
#include <cstddef>

#include "operators/resize.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::kernels {

inline constexpr std::size_t most_tile_bytes = std::size_t{48} << 10;

/// A block's own samples, and the halo that their windows reach. Its rows are whole words.
struct WindowTile {
  int output_rows;
  int rows;
  int margin;  ///< The samples on the left of the block's own.
  int columns;
  std::size_t bytes;
  Block fetchers;  ///< How the threads line up to fetch it, a word each.
};

/// `reach` is in samples. A thread gets fewer outputs where the tile would be too large.
constexpr WindowTile window_tile(Block block, int reach, int radius_y, int sample_bytes) {
  const int word_samples = 4 / sample_bytes;
  const int margin = round_up(reach, word_samples);
  const int columns = round_up(margin + block.x + reach, word_samples);
  const int across = std::min(columns / word_samples, block.x * block.y);
  const Block fetchers{across, block.x * block.y / across};
  for (int outputs = 8;; outputs /= 2) {
    const int rows = outputs * block.y + 2 * radius_y;
    const std::size_t bytes = row_start(rows, columns) * sample_bytes;
    if (bytes <= most_tile_bytes || outputs == 1)
      return {outputs * block.y, rows, margin, columns, bytes, fetchers};
  }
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
