// The textbook product. Each file that includes this gets a copy of its own, built with that file's flags.
#pragma once

#include "kernels/common/grid.cuh"
#include "kernels/pitfalls/pitfalls.hpp"

namespace photofinish::kernels {
namespace {

/// This thread's column and row.
__device__ int2 own_element(Neighbours neighbours) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  return neighbours == Neighbours::along_a_row ? int2{x, y} : int2{y, x};
}

__global__ void __launch_bounds__(max_block_threads)
    textbook_product(const float* a, const float* b, float* c, int size, Neighbours neighbours) {
  const auto [column, row] = own_element(neighbours);
  if (row >= size || column >= size) return;
  float sum = 0;
  for (int i = 0; i < size; ++i) sum += a[row * size + i] * b[i * size + column];
  c[row * size + column] = sum;
}

void launch_textbook_product(const float* a, const float* b, float* c, int size, Neighbours neighbours,
                             Stream stream) {
  constexpr Block block{warp_size, warp_size};
  textbook_product<<<grid_covering(size, size, block), threads_of(block), 0, stream>>>(a, b, c, size,
                                                                                       neighbours);
}

}  // namespace
}  // namespace photofinish::kernels
