// One thread for each element of C, reading straight from global memory.
//
// Neighbouring threads take neighbouring columns, so a warp's reads of B fall in the same few memory sectors
// and its reads of A are one broadcast. Each multiply-add still costs two loads.
#include "kernels/common/grid.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

template <class T>
__global__ void __launch_bounds__(max_block_threads)
    naive_product(const T* a, const T* b, T* c, MatmulShape shape) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = block_row() * blockDim.y + threadIdx.y;
  if (row >= shape.m || column >= shape.n) return;

  SumOf<T> sum = 0;
  for (int i = 0; i < shape.k; ++i) sum += a[row_start(row, shape.k) + i] * b[row_start(i, shape.n) + column];
  c[row_start(row, shape.n) + column] = T(sum);
}

}  // namespace

template <class T>
void matmul_naive(const T* a, const T* b, T* c, MatmulShape shape, Block block, Stream stream) {
  naive_product<<<grid_covering(shape.n, shape.m, block), threads_of(block), 0, stream>>>(a, b, c, shape);
}

template void matmul_naive(const float*, const float*, float*, MatmulShape, Block, Stream);
template void matmul_naive(const double*, const double*, double*, MatmulShape, Block, Stream);
template void matmul_naive(const Bfloat16*, const Bfloat16*, Bfloat16*, MatmulShape, Block, Stream);
template void matmul_naive(const Half*, const Half*, Half*, MatmulShape, Block, Stream);

}  // namespace photofinish::kernels
