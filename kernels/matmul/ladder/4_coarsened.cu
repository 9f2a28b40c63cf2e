// Each thread computes several outputs, one below the other. This is called thread coarsening.
//
// They all need the same value of B, so it is read from shared memory once and kept in a register. That is
// about one read for each multiply-add, where the tiled kernel has two.
#include "kernels/matmul/ladder/matrix.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

constexpr int tile_rows = 64, tile_columns = 64, depth = 8;
constexpr int thread_rows = 8;
constexpr int threads = tile_rows * tile_columns / thread_rows;

__global__ void __launch_bounds__(threads) coarsened_product(Input a, Input b, Output c) {
  __shared__ float a_tile[tile_rows][depth];
  __shared__ float b_tile[depth][tile_columns];
  const int top = block_row() * tile_rows, left = blockIdx.x * tile_columns;
  const int own_row = threadIdx.x / tile_columns * thread_rows, own_column = threadIdx.x % tile_columns;

  float sums[thread_rows] = {};
  for (int first = 0; first < a.columns; first += depth) {
    static_assert(tile_rows * depth == threads && depth * tile_columns == threads);
    const int i = threadIdx.x;
    a_tile[i / depth][i % depth] = a.at(top + i / depth, first + i % depth);
    b_tile[i / tile_columns][i % tile_columns] = b.at(first + i / tile_columns, left + i % tile_columns);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const float b_value = b_tile[k][own_column];
#pragma unroll
      for (int y = 0; y < thread_rows; ++y) sums[y] += a_tile[own_row + y][k] * b_value;
    }
    __syncthreads();
  }
#pragma unroll
  for (int y = 0; y < thread_rows; ++y) c.set(top + own_row + y, left + own_column, sums[y]);
}

}  // namespace

void matmul_coarsened(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  launch_rung(coarsened_product, {tile_columns, tile_rows}, threads, a, b, c, shape, stream);
}

}  // namespace photofinish::kernels
