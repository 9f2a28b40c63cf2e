// Each thread computes a rectangle of outputs, so that values of A are used again too, as well as those of B.
//
// For each k it reads a few of each into registers, and multiplies every one by every other: an outer
// product. The multiply-adds grow with the rectangle's area, and the reads only with its sides.
#include "kernels/matmul/ladder/matrix.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

constexpr int tile_rows = 64, tile_columns = 128, depth = 16;
constexpr int thread_rows = 8, thread_columns = 4;
constexpr int threads_across = tile_columns / thread_columns,
              threads = tile_rows / thread_rows * threads_across;

__global__ void __launch_bounds__(threads, 2) register_tile_product(Input a, Input b, Output c) {
  __shared__ float a_tile[tile_rows][depth];
  __shared__ float b_tile[depth][tile_columns];
  const int top = block_row() * tile_rows, left = blockIdx.x * tile_columns;
  // A thread's columns lie far apart, so that neighbouring threads read neighbouring values.
  const int own_row = threadIdx.x / threads_across * thread_rows, own_column = threadIdx.x % threads_across;

  float sums[thread_rows][thread_columns] = {};
  for (int first = 0; first < a.columns; first += depth) {
#pragma unroll
    for (int pass = 0; pass < tile_rows * depth / threads; ++pass) {
      const unsigned i = pass * threads + threadIdx.x;
      a_tile[i / depth][i % depth] = a.at(top + i / depth, first + i % depth);
    }
#pragma unroll
    for (int pass = 0; pass < depth * tile_columns / threads; ++pass) {
      const unsigned i = pass * threads + threadIdx.x;
      b_tile[i / tile_columns][i % tile_columns] = b.at(first + i / tile_columns, left + i % tile_columns);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      float a_values[thread_rows], b_values[thread_columns];
      for (int y = 0; y < thread_rows; ++y) a_values[y] = a_tile[own_row + y][k];
      for (int x = 0; x < thread_columns; ++x) b_values[x] = b_tile[k][own_column + x * threads_across];
      for (int y = 0; y < thread_rows; ++y) {
        for (int x = 0; x < thread_columns; ++x) sums[y][x] += a_values[y] * b_values[x];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int y = 0; y < thread_rows; ++y) {
#pragma unroll
    for (int x = 0; x < thread_columns; ++x)
      c.set(top + own_row + y, left + own_column + x * threads_across, sums[y][x]);
  }
}

}  // namespace

void matmul_register_tile(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  launch_rung(register_tile_product, {tile_columns, tile_rows}, threads, a, b, c, shape, stream);
}

}  // namespace photofinish::kernels
