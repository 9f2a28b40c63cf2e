// Each thread keeps a whole tile of C in registers, and updates it with outer products.
//
// An 8×8 tile takes 64 multiply-adds for four 16-byte reads of shared memory, so arithmetic finally sets the
// pace. To keep it fed, the next slices of A and B are on their way to shared memory, and the next operands
// on their way to registers, while the current ones are multiplied.
#pragma once

#include "kernels/matmul/schedule.cuh"
#include "kernels/matmul/slice_copier.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace photofinish::kernels {

/// A block computes Rows×Columns of C, Depth of K at a time; each thread ThreadRows×ThreadColumns of that.
template <int Rows, int Columns, int Depth, int ThreadRows, int ThreadColumns, int Stages, int BlocksPerSm,
          int LaneRows = 4>
struct RegisterTiling {
  static constexpr int rows = Rows, columns = Columns, depth = Depth;
  static constexpr int thread_rows = ThreadRows, thread_columns = ThreadColumns;
  static constexpr int stages = Stages, blocks_per_sm = BlocksPerSm;
  static constexpr int lane_rows = LaneRows, lane_columns = warp_size / LaneRows;
  static constexpr int warp_rows = lane_rows * thread_rows, warp_columns = lane_columns * thread_columns;
  static constexpr int threads = rows * columns / (thread_rows * thread_columns);

  static_assert(rows % warp_rows == 0 && columns % warp_columns == 0, "warps must fill the block's tile");
  static_assert(thread_rows % 4 == 0 && thread_columns % 4 == 0, "operands are read four at a time");
  static_assert(depth % 8 == 0 && stages >= 2);

  /// A slice of A, transposed so that four rows are one read, and a slice of B. The padding spreads the
  /// transposing writes over all 32 banks.
  struct Stage {
    float a[depth][rows + 4];
    float b[depth][columns];
  };
  static constexpr int shared_bytes = stages * sizeof(Stage);
};

/// A thread's operands lie in groups of four, Stride apart, so that a warp's groups are contiguous.
template <int Stride, int Count>
__device__ __forceinline__ void read_operands(float (&to)[Count], const float* from) {
#pragma unroll
  for (int i = 0; i < Count / 4; ++i) {
    reinterpret_cast<float4*>(to)[i] = *reinterpret_cast<const float4*>(from + i * Stride);
  }
}

template <class Tiling, int Width>
__global__ void __launch_bounds__(Tiling::threads, Tiling::blocks_per_sm)
    register_tiled_product(const float* a, const float* b, float* c, MatmulShape shape, Parts parts,
                           TileOrder order) {
  extern __shared__ float4 shared_memory[];
  auto* stages = reinterpret_cast<typename Tiling::Stage*>(shared_memory);
  constexpr int row_stride = Tiling::lane_rows * 4, column_stride = Tiling::lane_columns * 4;
  constexpr int warps_across = Tiling::columns / Tiling::warp_columns;

  const int2 tile = order[blockIdx.x];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const int own_row = warp / warps_across * Tiling::warp_rows + lane / 2 % Tiling::lane_rows * 4;
  const int own_column =
      warp % warps_across * Tiling::warp_columns + (lane / (2 * Tiling::lane_rows) * 2 + lane % 2) * 4;

  const int part = blockIdx.y, first_k = part * parts.depth, depth = parts.depth_of(part, shape.k);
  SliceCopier<Tiling, Width> copier(a + first_k, b + row_start(first_k, shape.n), shape, depth,
                                    tile.y * Tiling::rows, tile.x * Tiling::columns);
  const int slices = ceil_div(depth, Tiling::depth);
  copier.template copy_next<true>(stages[0]);
  commit_copies();
#pragma unroll
  for (int ahead = 1; ahead < Tiling::stages - 1; ++ahead) {
    if (ahead < slices) copier.template copy_next<false>(stages[ahead]);
    commit_copies();
  }
  wait_for_copies<Tiling::stages - 2>();
  __syncthreads();

  float sum[Tiling::thread_rows][Tiling::thread_columns] = {};
  __align__(16) float a_values[2][Tiling::thread_rows];
  __align__(16) float b_values[2][Tiling::thread_columns];
  read_operands<row_stride>(a_values[0], &stages[0].a[0][own_row]);
  read_operands<column_stride>(b_values[0], &stages[0].b[0][own_column]);

  int reading = 0, writing = Tiling::stages - 1;
  for (int left = slices; left > 0; --left) {
    if (left >= Tiling::stages) copier.template copy_next<false>(stages[writing]);
    commit_copies();
#pragma unroll
    for (int k = 0; k < Tiling::depth; ++k) {
      // The barrier comes a step early, so that the last arithmetic hides the next slice's first read.
      if (k == Tiling::depth - 1) {
        wait_for_copies<Tiling::stages - 2>();
        __syncthreads();
        writing = reading;
        reading = reading == Tiling::stages - 1 ? 0 : reading + 1;
      }
      const int next = (k + 1) % Tiling::depth;
      read_operands<row_stride>(a_values[next % 2], &stages[reading].a[next][own_row]);
      read_operands<column_stride>(b_values[next % 2], &stages[reading].b[next][own_column]);
#pragma unroll
      for (int i = 0; i < Tiling::thread_rows; ++i) {
#pragma unroll
        for (int step = 0; step < Tiling::thread_columns; ++step) {
          // Going back and forth lets every multiply-add reuse an operand of the one before.
          const int j = i % 2 == 0 ? step : Tiling::thread_columns - 1 - step;
          sum[i][j] += a_values[k % 2][i] * b_values[k % 2][j];
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < Tiling::thread_rows; ++i) {
    const int row = tile.y * Tiling::rows + own_row + i / 4 * row_stride + i % 4;
#pragma unroll
    for (int j = 0; j < Tiling::thread_columns; j += Width) {
      const int column = tile.x * Tiling::columns + own_column + j / 4 * column_stride + j % 4;
      if (row >= shape.m || column >= shape.n) continue;
      float* to = c + row_start(part * shape.m + row, shape.n) + column;
      if constexpr (Width == 4) {
        // A 16-byte store takes four neighbouring registers, as the reads of B do, which would put each sum
        // in the same register bank as its factor. Adding zero makes a copy, and frees the sums to lie
        // elsewhere.
        *reinterpret_cast<float4*>(to) = {sum[i][j] + 0.F, sum[i][j + 1] + 0.F, sum[i][j + 2] + 0.F,
                                          sum[i][j + 3] + 0.F};
      } else {
        *to = sum[i][j];
      }
    }
  }
}

/// With several parts, `c` holds one matrix for each.
template <class Tiling>
void launch_register_tiles(const float* a, const float* b, float* c, MatmulShape shape, Parts parts,
                           Stream stream) {
  const bool rows_aligned = shape.n % 4 == 0 && is_aligned(b, 16) && is_aligned(c, 16);
  const auto kernel = rows_aligned ? register_tiled_product<Tiling, 4> : register_tiled_product<Tiling, 1>;
  if (!allow_shared_bytes(kernel, Tiling::shared_bytes)) return;
  const TileOrder order(shape, Tiling::rows, Tiling::columns);
  kernel<<<dim3(order.count(), parts.count), Tiling::threads, Tiling::shared_bytes, stream>>>(a, b, c, shape,
                                                                                              parts, order);
}

}  // namespace photofinish::kernels
