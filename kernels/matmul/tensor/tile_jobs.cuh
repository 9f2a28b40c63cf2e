// Which tiles each block of warpgroup_tiles.cuh takes, and with which neighbours it shares its loads.
#pragma once

#include "kernels/common/divisor.cuh"
#include "kernels/matmul/schedule.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace photofinish::kernels {

/// Blocks that work on neighbouring tiles. Those of a column share B, and those of a row A.
struct Cluster {
  int down, across;  ///< One if it is two blocks that way, and else zero.

  [[nodiscard]] HOST_DEVICE int size_bits() const { return down + across; }
  [[nodiscard]] HOST_DEVICE int size() const { return 1 << size_bits(); }
  [[nodiscard]] __device__ int row() const { return blockIdx.x & down; }
  [[nodiscard]] __device__ int column() const { return blockIdx.x >> down & across; }
  /// A bit for each block. A cluster that is two across is also two down.
  [[nodiscard]] __device__ uint16_t own_column() const { return 0b11 << 2 * column(); }
  [[nodiscard]] __device__ uint16_t own_row() const { return 0b101 << row(); }

  /// Until all its threads are here, wherever in the kernel each warp calls this.
  __device__ __forceinline__ void meet() const {
    if (size() > 1) {
      asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
    } else {
      asm volatile("barrier.sync 0;" ::: "memory");
    }
  }
};

/// Each row of a box then takes two cache lines. Rows that we pad ourselves begin on one.
template <class Tiling>
bool straddles_lines(MatmulShape shape) {
  return Tiling::planes == 1 && shape.n > 512 && shape.n % 8 == 0 && shape.n % 64 != 0;
}

/// A cluster's blocks must keep in step. That pays where the cache is slow to give, or where they have much
/// to share, and they add few idle tiles.
template <class Tiling>
Cluster cluster_for(MatmulShape shape, Parts parts, int multiprocessors) {
  const int down = ceil_div(shape.m, Tiling::rows), across = ceil_div(shape.n, Tiling::columns);
  const bool straddles = straddles_lines<Tiling>(shape);
  // A cluster lies within one group of multiprocessors, and fours leave some of each group over.
  if (straddles && down > 1 &&
      round_up(down, 2) * round_up(across, 2) * parts.count <= multiprocessors * 10 / 11)
    return {1, 1};
  const bool is_large = Tiling::planes == 2 || (Tiling::columns == 256 && down * across > multiprocessors);
  const bool much_to_share = is_large && Tiling::planes * parts.depth >= 2048;
  return {(down % 2 == 0 || down > 20) && (straddles || much_to_share), 0};
}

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
  Divisor tiles{order.count()};

  template <class Tiling, class Work>
  __device__ __forceinline__ void for_each(Parts parts, int k, const Work& work) const {
    const int clusters = gridDim.x >> cluster.size_bits();
    for (int job = blockIdx.x >> cluster.size_bits(); job < tiles.value * parts.count; job += clusters) {
      const int part = tiles.quotient(job);
      const int2 tile = order[job - part * tiles.value];
      const int column = (tile.x << cluster.across) + cluster.column(),
                row = (tile.y << cluster.down) + cluster.row();
      work(TileJob{{column * Tiling::columns, row * Tiling::rows},
                   part,
                   ceil_div(parts.depth_of(part, k), Tiling::depth)});
    }
  }
};

template <class Tiling>
TileJobs jobs_for(MatmulShape shape, Parts parts, int multiprocessors) {
  const Cluster cluster = cluster_for<Tiling>(shape, parts, multiprocessors);
  // Over many waves, a tall patch reads the least from memory. Within a few, a low one is read faster from
  // the cache.
  const int patch_height = tile_count(shape, Tiling::rows, Tiling::columns) > 3 * multiprocessors ? 16 : 4;
  return {
      cluster,
      {shape, Tiling::rows << cluster.down, Tiling::columns << cluster.across, patch_height >> cluster.down}};
}

}  // namespace photofinish::kernels
