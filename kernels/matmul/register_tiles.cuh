// Each thread keeps a whole tile of C in registers, and updates it with outer products.
//
// An 8×8 tile takes 64 multiply-adds for four 16-byte reads of shared memory, so arithmetic finally sets the
// pace. To keep it fed, the next slices of A and B are on their way to shared memory, and the next operands
// on their way to registers, while the current ones are multiplied.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/common/grid.cuh"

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
};

/// One thread's share of copying slices to shared memory. B moves Width floats at a time.
///
/// Rows and columns past the edge repeat the last real one: their results are never stored. If Depth does
/// not divide K, the first slice is the short one, so that the main loop checks nothing.
template <class Tiling, int Width>
class SliceCopier {
 public:
  __device__ SliceCopier(const float* a, const float* b, MatmulShape shape, int first_row, int first_column)
      : b_row_length_(shape.n), missing_(round_up(shape.k, Tiling::depth) - shape.k) {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
      const int row = min(first_row + a_row() + i * a_rows_at_once, shape.m - 1);
      a_[i] = a + row_start(row, shape.k) + a_depth() - missing_;
    }
#pragma unroll
    for (int i = 0; i < b_passes; ++i) {
      const int column = min(first_column + b_column() + i * b_columns_at_once, shape.n - Width);
      b_[i] = b + row_start(b_depth() - missing_, shape.n) + column;
    }
  }

  template <bool First>
  __device__ __forceinline__ void copy_next(typename Tiling::Stage& stage) {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
#pragma unroll
      for (int k = 0; k < Tiling::depth; k += 8) {
        copy<1>(&stage.a[a_depth() + k][a_row() + i * a_rows_at_once], a_[i] + k,
                First && a_depth() + k < missing_);
      }
      a_[i] += Tiling::depth;
    }
#pragma unroll
    for (int i = 0; i < b_passes; ++i) {
#pragma unroll
      for (int k = 0; k < Tiling::depth; k += b_depths_at_once) {
        copy<Width>(&stage.b[b_depth() + k][b_column() + i * b_columns_at_once], b_[i],
                    First && b_depth() + k < missing_);
        b_[i] += row_start(b_depths_at_once, b_row_length_);
      }
    }
  }

 private:
  static constexpr int a_rows_at_once = Tiling::threads / 8;
  static constexpr int a_passes = Tiling::rows / a_rows_at_once;
  static constexpr int b_columns_at_once =
      Tiling::threads * Width < Tiling::columns ? Tiling::threads * Width : Tiling::columns;
  static constexpr int b_passes = Tiling::columns / b_columns_at_once;
  static constexpr int b_depths_at_once = Tiling::threads * Width / b_columns_at_once;
  static_assert(Tiling::rows % a_rows_at_once == 0 && Tiling::depth % b_depths_at_once == 0);

  __device__ static int a_row() { return threadIdx.x / 8; }
  __device__ static int a_depth() { return threadIdx.x % 8; }
  __device__ static int b_column() { return threadIdx.x * Width % b_columns_at_once; }
  __device__ static int b_depth() { return threadIdx.x * Width / b_columns_at_once; }

  template <int Floats>
  __device__ __forceinline__ static void copy(float* to, const float* from, bool missing) {
    if (!missing) return copy_async<Floats * sizeof(float)>(to, from);
    for (int i = 0; i < Floats; ++i) to[i] = 0;
  }

  const float* a_[a_passes];
  const float* b_[b_passes];
  int b_row_length_;
  int missing_;
};

/// A thread's operands lie in groups of four, Stride apart, so that a warp's groups are contiguous.
template <int Stride, int Count>
__device__ __forceinline__ void read_operands(float (&to)[Count], const float* from) {
#pragma unroll
  for (int i = 0; i < Count / 4; ++i) {
    reinterpret_cast<float4*>(to)[i] = *reinterpret_cast<const float4*>(from + i * Stride);
  }
}

/// Blocks that run together take a patch of C, not a row of it, so that they share A and B in the L2 cache.
__device__ inline int2 tile_in_patch_order(int tile, int tiles_across, int tiles_down) {
  constexpr int patch_height = 16;
  const int patch_top = tile / tiles_across / patch_height * patch_height;
  const int height = min(patch_height, tiles_down - patch_top);
  const int within = tile - patch_top * tiles_across;
  return {within / height, patch_top + within % height};
}

template <class Tiling, int Width>
__global__ void __launch_bounds__(Tiling::threads, Tiling::blocks_per_sm)
    register_tiled_product(const float* a, const float* b, float* c, MatmulShape shape) {
  extern __shared__ float4 shared_memory[];
  auto* stages = reinterpret_cast<typename Tiling::Stage*>(shared_memory);
  constexpr int row_stride = Tiling::lane_rows * 4, column_stride = Tiling::lane_columns * 4;
  constexpr int warps_across = Tiling::columns / Tiling::warp_columns;

  const int2 tile =
      tile_in_patch_order(blockIdx.x, ceil_div(shape.n, Tiling::columns), ceil_div(shape.m, Tiling::rows));
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const int own_row = warp / warps_across * Tiling::warp_rows + lane / 2 % Tiling::lane_rows * 4;
  const int own_column =
      warp % warps_across * Tiling::warp_columns + (lane / (2 * Tiling::lane_rows) * 2 + lane % 2) * 4;

  SliceCopier<Tiling, Width> copier(a, b, shape, tile.y * Tiling::rows, tile.x * Tiling::columns);
  const int slices = ceil_div(shape.k, Tiling::depth);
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
      // The barrier comes one step early, so that the last step's arithmetic hides the next slice's first
      // read.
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
      float* to = c + row_start(row, shape.n) + column;
      if constexpr (Width == 4) {
        *reinterpret_cast<float4*>(to) = {sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]};
      } else {
        *to = sum[i][j];
      }
    }
  }
}

template <class Tiling>
long long tile_count(MatmulShape shape) {
  return static_cast<long long>(ceil_div(shape.m, Tiling::rows)) * ceil_div(shape.n, Tiling::columns);
}

template <class Tiling>
void launch_register_tiles(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  const bool rows_aligned = shape.n % 4 == 0 && is_aligned(b, 16) && is_aligned(c, 16);
  const auto kernel = rows_aligned ? register_tiled_product<Tiling, 4> : register_tiled_product<Tiling, 1>;
  constexpr int shared_bytes = Tiling::stages * sizeof(typename Tiling::Stage);
  if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes) !=
      cudaSuccess) {
    return;
  }
  kernel<<<tile_count<Tiling>(shape), Tiling::threads, shared_bytes, stream>>>(a, b, c, shape);
}

}  // namespace photofinish::kernels
