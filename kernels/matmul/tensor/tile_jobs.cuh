// Which tiles each block of warpgroup_tiles.cuh takes.
#pragma once

#include "kernels/common/divisor.cuh"
#include "kernels/matmul/schedule.cuh"
#include "kernels/matmul/tensor/cluster.cuh"
#include "kernels/matmul/tensor/tma.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace photofinish::kernels {

/// One part of K for one tile of C.
struct TileJob {
  int2 corner;
  int part;
  int slices;
};

/// All tiles of one part of K come together, since they share their inputs.
struct TileJobs {
  Cluster cluster;
  TileOrder order;  ///< Of a cluster's tiles, taken as one.
  /// The copy engine is slow to fill in zeros. So a tile that would hang over an edge moves back inside, by
  /// whole boxes across, and stores some sums that its neighbour stores too.
  int2 last_corner;
  Divisor tiles{order.count()};

  template <class Tiling, class Work>
  __device__ __forceinline__ void for_each(Parts parts, int k, const Work& work) const {
    for (int job = blockIdx.z; job < tiles.value * parts.count; job += gridDim.z) {
      const int part = tiles.quotient(job);
      const int2 tile = order[job - part * tiles.value];
      const int column = tile.x * cluster.across + cluster.column(),
                row = tile.y * cluster.down + cluster.row();
      work(TileJob{{min(column * Tiling::columns, last_corner.x), min(row * Tiling::rows, last_corner.y)},
                   part,
                   ceil_div(parts.depth_of(part, k), Tiling::depth)});
    }
  }
};

/// A matrix lower than the tile has lower boxes, with fewer zeros to fill in.
inline Shares a_shares(MatmulShape shape, int tile_rows, Cluster cluster) {
  return {std::min(tile_rows, round_up(shape.m, 8)), cluster.across};
}

/// Over many waves, a tall patch of tiles reads the least from memory. Within a few, a low one is read faster
/// from the cache.
inline constexpr int tall_patch = 16, low_patch = 4, few_waves = 3;

template <class Tiling>
TileJobs jobs_for(MatmulShape shape, Cluster cluster, int multiprocessors) {
  const int patch_height =
      tile_count(shape, Tiling::rows, Tiling::columns) > few_waves * multiprocessors ? tall_patch : low_patch;
  return {
      cluster,
      {shape, Tiling::rows * cluster.down, Tiling::columns * cluster.across,
       ceil_div(patch_height, cluster.down)},
      {std::max(round_up(shape.n, box_columns) - Tiling::columns, 0), std::max(shape.m - Tiling::rows, 0)}};
}

}  // namespace photofinish::kernels
