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

/// What the choice of a kernel needs to know of it. Only the ratios between kernels matter much.
struct TileModel {
  int rows, columns, depth;
  int warps;
  int blocks_per_sm;       ///< Zero for a kernel that the card cannot hold.
  double products_per_ns;  ///< Of one busy multiprocessor.
  double tile_ns;          ///< Filling the pipeline and storing the result.
};

struct Schedule {
  Parts parts;
  double estimate_ns;
};

HOST_DEVICE int tile_count(MatmulShape shape, int rows, int columns) {
  return ceil_div(shape.m, rows) * ceil_div(shape.n, columns);
}

/// The time of the busiest multiprocessor, padding included, and of adding up the parts.
inline double estimate_ns(MatmulShape shape, const TileModel& model, Parts parts, int multiprocessors) {
  constexpr double warps_that_fill = 4.6;  // One for each scheduler, and a few to hide their waits.
  constexpr double sum_launch_ns = 2000, sum_bytes_per_ns = 4000, sum_step_ns = 40;
  const int each = ceil_div(tile_count(shape, model.rows, model.columns) * parts.count, multiprocessors);
  const int last_wave = each % model.blocks_per_sm;
  const double tiles = each + (last_wave == 0 ? 0 : std::max(0.0, warps_that_fill / model.warps - last_wave));
  const double product_ns =
      tiles * (1.0 * model.rows * model.columns * parts.depth / model.products_per_ns + model.tile_ns);
  if (parts.count == 1) return product_ns;
  return product_ns + sum_launch_ns + sum_step_ns * parts.count +
         2.0 * sizeof(float) * parts.partial_sums(shape) / sum_bytes_per_ns;
}

inline Schedule best_schedule(MatmulShape shape, const TileModel& model, int multiprocessors) {
  constexpr int most_waves = 4, most_parts = 256;
  const int slices = ceil_div(shape.k, model.depth);
  const int room =
      most_waves * multiprocessors * model.blocks_per_sm / tile_count(shape, model.rows, model.columns);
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

/// Blocks that run together take a patch of C, not a row of it, so that they share A and B in the L2 cache.
__device__ inline int2 tile_in_patch_order(int tile, int tiles_across, int tiles_down, int patch_height) {
  const int patch_top = tile / tiles_across / patch_height * patch_height;
  const int height = min(patch_height, tiles_down - patch_top);
  const int within = tile - patch_top * tiles_across;
  return {within / height, patch_top + within % height};
}

}  // namespace photofinish::kernels
