// Fetching the slices of A and B for register tiles.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "operators/shapes.hpp"

namespace photofinish::kernels {

/// One thread's share of copying slices to shared memory. B moves Width floats at a time.
///
/// Rows and columns past the edge repeat the last real one: their results are never stored. If Depth does
/// not divide the part of K, the first slice is the short one, so that the main loop checks nothing.
template <class Tiling, int Width>
class SliceCopier {
 public:
  /// `a` and `b` are where this block's part of K starts, and `depth` is its length.
  __device__ SliceCopier(const float* a, const float* b, MatmulShape shape, int depth, int first_row,
                         int first_column)
      : b_row_length_(shape.n), missing_(round_up(depth, Tiling::depth) - depth) {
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

}  // namespace photofinish::kernels
