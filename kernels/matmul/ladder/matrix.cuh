// A matrix that may be read and written past its edges, so that the higher rungs need no checks of their own.
#pragma once

#include "kernels/common/grid.cuh"

namespace photofinish::kernels {

template <class Float>
struct Matrix {
  Float* first;
  int rows, columns;

  /// Zero outside, which adds nothing to a sum.
  __device__ float at(int row, int column) const {
    return row < rows && column < columns ? first[row_start(row, columns) + column] : 0;
  }

  __device__ void set(int row, int column, float value) const {
    if (row < rows && column < columns) first[row_start(row, columns) + column] = value;
  }

  /// From a column that is a multiple of four. One load does it only if each row starts on 16 bytes.
  __device__ float4 four_at(int row, int column) const {
    if (columns % 4 == 0 && row < rows && column < columns)
      return *reinterpret_cast<const float4*>(first + row_start(row, columns) + column);
    return {at(row, column), at(row, column + 1), at(row, column + 2), at(row, column + 3)};
  }
};

using Input = Matrix<const float>;
using Output = Matrix<float>;

/// A block of `threads` for each tile of C.
inline void launch_rung(void (*kernel)(Input, Input, Output), Block tile, int threads, const float* a,
                        const float* b, float* c, MatmulShape shape, Stream stream) {
  kernel<<<grid_covering(shape.n, shape.m, tile), threads, 0, stream>>>(
      {a, shape.m, shape.k}, {b, shape.k, shape.n}, {c, shape.m, shape.n});
}

}  // namespace photofinish::kernels
