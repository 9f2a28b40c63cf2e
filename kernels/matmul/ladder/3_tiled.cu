// The threads of a block fetch a tile of A and a tile of B into shared memory together, and all reuse them.
//
// A value then comes from global memory once for a block, not once for a thread. Each multiply-add still
// reads both its operands from shared memory, which becomes the new limit.
#include <algorithm>

#include "kernels/common/grid.cuh"
#include "kernels/matmul/matmul.hpp"
#include "operators/window.hpp"

namespace photofinish::kernels {
namespace {

// Depth is the block's shorter side, so that no thread fetches more than one value of each tile.
template <int Depth, class T>
__global__ void __launch_bounds__(max_block_threads)
    tiled_product(const T* a, const T* b, T* c, MatmulShape shape) {
  using Sum = SumOf<T>;
  __shared__ __align__(16) Sum a_tile[max_block_threads / Depth][Depth];
  __shared__ __align__(16) Sum b_tile[Depth][max_block_threads / Depth];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int column = blockIdx.x * blockDim.x + x;
  const int row = block_row() * blockDim.y + y;

  Sum sum = 0;
  for (int first = 0; first < shape.k; first += Depth) {
    // Past the edge of a matrix a tile holds zeros, which add nothing.
    if (x < Depth) {
      a_tile[y][x] = row < shape.m && first + x < shape.k ? Sum(a[row_start(row, shape.k) + first + x]) : 0;
    }
    if (y < Depth) {
      b_tile[y][x] =
          first + y < shape.k && column < shape.n ? Sum(b[row_start(first + y, shape.n) + column]) : 0;
    }
    __syncthreads();  // The tiles are whole.
#pragma unroll
    for (int i = 0; i < Depth; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // Nobody still reads them.
  }
  if (row < shape.m && column < shape.n) c[row_start(row, shape.n) + column] = T(sum);
}

}  // namespace

template <class T>
void matmul_tiled(const T* a, const T* b, T* c, MatmulShape shape, Block block, Stream stream) {
  const dim3 grid = grid_covering(shape.n, shape.m, block);
  with_constant<1, 32>(std::min(block.x, block.y), [&](auto depth) {
    tiled_product<depth()><<<grid, threads_of(block), 0, stream>>>(a, b, c, shape);
  });
}

template void matmul_tiled(const float*, const float*, float*, MatmulShape, Block, Stream);
template void matmul_tiled(const double*, const double*, double*, MatmulShape, Block, Stream);
template void matmul_tiled(const Bfloat16*, const Bfloat16*, Bfloat16*, MatmulShape, Block, Stream);
template void matmul_tiled(const Half*, const Half*, Half*, MatmulShape, Block, Stream);

}  // namespace photofinish::kernels
