// A transpose. Memory is fastest when a warp's threads touch neighbouring addresses. In the naive kernel
// their reads do, but each write goes to another row. The tiled one turns a block's tile round in shared
// memory, so that both run along rows.
#include "kernels/arrays/arrays.hpp"
#include "kernels/common/grid.cuh"

namespace photofinish::kernels {
namespace {

__global__ void transpose_directly(const float* in, float* out, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = block_row() * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

/// Shared memory has 32 banks, and threads that read from one bank take turns. With rows of odd length, the
/// values down a column all lie in different banks.
HOST_DEVICE int padded(int length) { return length | 1; }

__global__ void transpose_through_a_tile(const float* in, float* out, int rows, int columns) {
  extern __shared__ float tile[];
  const int left = blockIdx.x * blockDim.x;
  const int top = block_row() * blockDim.y;
  int x = threadIdx.x;
  int y = threadIdx.y;
  if (top + y < rows && left + x < columns)
    tile[y * padded(blockDim.x) + x] = in[(top + y) * columns + left + x];
  __syncthreads();

  // The threads are dealt out again, so that neighbours now go down a column of the tile.
  const int thread = y * blockDim.x + x;
  x = thread / blockDim.y;
  y = thread % blockDim.y;
  if (top + y < rows && left + x < columns)
    out[(left + x) * rows + top + y] = tile[y * padded(blockDim.x) + x];
}

}  // namespace

void transpose_naive(const float* in, float* out, int rows, int columns, Block block, Stream stream) {
  transpose_directly<<<grid_covering(columns, rows, block), threads_of(block), 0, stream>>>(in, out, rows,
                                                                                            columns);
}

void transpose_tiled(const float* in, float* out, int rows, int columns, Block block, Stream stream) {
  const int tile_bytes = block.y * padded(block.x) * sizeof(float);
  transpose_through_a_tile<<<grid_covering(columns, rows, block), threads_of(block), tile_bytes, stream>>>(
      in, out, rows, columns);
}

}  // namespace photofinish::kernels
