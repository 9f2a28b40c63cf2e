// How a product is shared out: C in tiles, and K in parts where the tiles alone would leave the card idle.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/common/grid.cuh"

namespace photofinish::kernels {

/// K in `count` parts of `depth`; the last may be shorter. With several, each part has a C of its own.
struct Parts {
  int count;
  int depth;

  [[nodiscard]] HOST_DEVICE int depth_of(int part, int k) const {
    return part == count - 1 ? k - part * depth : depth;
  }

  [[nodiscard]] std::size_t partial_sums(MatmulShape shape) const {
    return count == 1 ? 0 : count * row_start(shape.m, shape.n);
  }
};

/// What the choice of a kernel needs to know of it. The rates are an H100's, and only their ratios matter.
struct TileModel {
  int rows, columns, depth;
  int blocks_per_sm;       ///< Zero for a kernel that the card cannot hold.
  int number_bytes;        ///< Of A and B.
  double products_per_ns;  ///< Of one busy multiprocessor.
  int cluster_blocks = 1;  ///< So many multiprocessors share the tile.
  int left_over = 0;       ///< Multiprocessors that no such cluster can use.

  [[nodiscard]] int clusters(int multiprocessors) const {
    return (multiprocessors - left_over) / cluster_blocks;
  }
};

struct Schedule {
  Parts parts;
  double estimate_ns;
};

HOST_DEVICE int tile_count(MatmulShape shape, int rows, int columns) {
  return ceil_div(shape.m, rows) * ceil_div(shape.n, columns);
}

/// The time of the busiest multiprocessor, padding included, or of reading the inputs; and of adding up the
/// parts.
inline double estimate_ns(MatmulShape shape, const TileModel& model, Parts parts, int multiprocessors) {
  constexpr double outputs_per_ns = 16, input_bytes_per_ns = 22;  // For each multiprocessor.
  constexpr double sum_launch_ns = 1600, sum_bytes_per_ns = 3500;
  // With fewer blocks than it could hold, a multiprocessor hides fewer of their waits.
  constexpr double slack = 0.15;
  const int each =
      ceil_div(tile_count(shape, model.rows, model.columns) * parts.count, model.clusters(multiprocessors));
  const double tiles = each + (each % model.blocks_per_sm == 0 ? 0 : slack);
  const double tile_ns = model.rows * model.columns *
                         (parts.depth / model.products_per_ns + 1 / outputs_per_ns) / model.cluster_blocks;
  const double input_ns =
      (1.0 * shape.m + shape.n) * shape.k * model.number_bytes / (input_bytes_per_ns * multiprocessors);
  const double unused = 1 - std::min(1.0, 1.0 * each / model.blocks_per_sm);
  // The shorter of the two does not hide wholly behind the longer.
  const auto [hidden_ns, longer_ns] = std::minmax({tiles * tile_ns, input_ns * (1 + slack * unused)});
  const double product_ns = longer_ns + 0.06 * hidden_ns;
  if (parts.count == 1) return product_ns;
  return product_ns + sum_launch_ns + 2.0 * sizeof(float) * parts.partial_sums(shape) / sum_bytes_per_ns;
}

inline Schedule best_schedule(MatmulShape shape, const TileModel& model, int multiprocessors) {
  constexpr int most_waves = 4, most_parts = 256;
  const int slices = ceil_div(shape.k, model.depth);
  const int room = most_waves * model.clusters(multiprocessors) * model.blocks_per_sm /
                   tile_count(shape, model.rows, model.columns);
  Schedule best{{1, shape.k}, std::numeric_limits<double>::infinity()};
  if (model.blocks_per_sm == 0) return best;
  for (int wanted = 1; wanted <= std::max(1, std::min({room, slices, most_parts})); ++wanted) {
    const int depth = ceil_div(slices, wanted) * model.depth;
    const Parts parts{ceil_div(shape.k, depth), depth};
    const double estimate = estimate_ns(shape, model, parts, multiprocessors);
    if (estimate < best.estimate_ns) best = {parts, estimate};
  }
  return best;
}

}  // namespace photofinish::kernels
