// One thread for each element of C, reading straight from global memory.
//
// Neighbouring threads take neighbouring columns, so a warp's reads of B fall in the same few memory sectors
// and its reads of A are one broadcast. Each multiply-add still costs two loads.
#include "kernels/common/grid.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

__global__ void __launch_bounds__(max_block_threads)
    naive_product(const float* a, const float* b, float* c, MatmulShape shape) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = block_row() * blockDim.y + threadIdx.y;
  if (row >= shape.m || column >= shape.n) return;

  float sum = 0;
  for (int i = 0; i < shape.k; ++i) sum += a[row_start(row, shape.k) + i] * b[row_start(i, shape.n) + column];
  c[row_start(row, shape.n) + column] = sum;
}

}  // namespace

void matmul_naive(const float* a, const float* b, float* c, MatmulShape shape, Block block, Stream stream) {
  naive_product<<<grid_covering(shape.n, shape.m, block), threads_of(block), 0, stream>>>(a, b, c, shape);
}

}  // namespace photofinish::kernels
