// The steps of a register tile, with every load 16 bytes wide. The last two rungs put them in different
// orders.
#pragma once

#include "kernels/matmul/ladder/matrix.cuh"

namespace photofinish::kernels::vector_tiles {

inline constexpr int tile_rows = 64, tile_columns = 128, depth = 16;
inline constexpr int thread_rows = 8, thread_columns = 4;
inline constexpr int threads_across = tile_columns / thread_columns,
                     threads = tile_rows / thread_rows * threads_across;

/// A's tile lies on its side, so that a thread's values for one k are neighbours. The padding spreads the
/// writes that turn it over the banks of shared memory.
struct __align__(16) Tiles {
  float a[depth][tile_rows + 4];
  float b[depth][tile_columns];
};

/// One thread's share of the tiles, in registers, on its way from global to shared memory.
struct Share {
  static constexpr int a_loads = tile_rows * depth / 4 / threads,
                       b_loads = depth * tile_columns / 4 / threads;
  float4 a_fours[a_loads], b_fours[b_loads];

  __device__ static unsigned place(int load) { return 4 * (load * threads + threadIdx.x); }

  __device__ __forceinline__ void load(Input a, Input b, int first_k) {
    const int top = block_row() * tile_rows, left = blockIdx.x * tile_columns;
    for (int i = 0; i < a_loads; ++i)
      a_fours[i] = a.four_at(top + place(i) / depth, first_k + place(i) % depth);
    for (int i = 0; i < b_loads; ++i)
      b_fours[i] = b.four_at(first_k + place(i) / tile_columns, left + place(i) % tile_columns);
  }

  __device__ __forceinline__ void store(Tiles& tiles) const {
    for (int i = 0; i < a_loads; ++i) {
      const float values[]{a_fours[i].x, a_fours[i].y, a_fours[i].z, a_fours[i].w};
      for (int k = 0; k < 4; ++k) tiles.a[place(i) % depth + k][place(i) / depth] = values[k];
    }
    for (int i = 0; i < b_loads; ++i)
      reinterpret_cast<float4&>(tiles.b[place(i) / tile_columns][place(i) % tile_columns]) = b_fours[i];
  }
};

/// One thread's rectangle of C.
struct Sums {
  float values[thread_rows][thread_columns] = {};

  __device__ static int row(int y) { return threadIdx.x / threads_across * thread_rows + y; }
  __device__ static int column(int x) {
    return x / 4 * 4 * threads_across + threadIdx.x % threads_across * 4 + x % 4;
  }

  __device__ __forceinline__ void add_product(const Tiles& tiles) {
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      __align__(16) float a_values[thread_rows], b_values[thread_columns];
      for (int y = 0; y < thread_rows; y += 4)
        reinterpret_cast<float4&>(a_values[y]) = reinterpret_cast<const float4&>(tiles.a[k][row(y)]);
      for (int x = 0; x < thread_columns; x += 4)
        reinterpret_cast<float4&>(b_values[x]) = reinterpret_cast<const float4&>(tiles.b[k][column(x)]);
      for (int y = 0; y < thread_rows; ++y) {
        for (int x = 0; x < thread_columns; ++x) values[y][x] += a_values[y] * b_values[x];
      }
    }
  }

  __device__ __forceinline__ void store(Output c) const {
#pragma unroll
    for (int y = 0; y < thread_rows; ++y) {
#pragma unroll
      for (int x = 0; x < thread_columns; ++x)
        c.set(block_row() * tile_rows + row(y), blockIdx.x * tile_columns + column(x), values[y][x]);
    }
  }
};

}  // namespace photofinish::kernels::vector_tiles
