// The first kernel that many write: a thread for each element of C, with x as the row.
//
// The threads of a warp are neighbours in x. Here that puts them in 32 different rows, so each of their reads
// of A, and each of their writes, takes 32 separate trips to the cache.
#include "kernels/common/grid.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

constexpr Block block{32, 8};

__global__ void uncoalesced_product(const float* a, const float* b, float* c, MatmulShape shape) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = block_row() * blockDim.y + threadIdx.y;
  if (row >= shape.m || column >= shape.n) return;

  float sum = 0;
  for (int i = 0; i < shape.k; ++i) sum += a[row_start(row, shape.k) + i] * b[row_start(i, shape.n) + column];
  c[row_start(row, shape.n) + column] = sum;
}

}  // namespace

void matmul_uncoalesced(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  uncoalesced_product<<<grid_covering(shape.m, shape.n, block), threads_of(block), 0, stream>>>(a, b, c,
                                                                                                shape);
}

}  // namespace photofinish::kernels
