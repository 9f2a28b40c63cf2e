// A sum. Atomic additions to one address wait for each other, so the naive kernel, which makes one for each
// value, is as slow as a single thread. The tiled one first adds up a block's values in shared memory, in a
// tree.
#include "kernels/arrays/arrays.hpp"
#include "kernels/common/grid.cuh"

namespace photofinish::kernels {
namespace {

__global__ void add_each_value(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(out, in[i]);
}

__global__ void add_each_block(const float* in, float* out, int n) {
  extern __shared__ float sums[];
  const int own = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + own;
  sums[own] = i < n ? in[i] : 0;
  // Each step folds the upper half of the sums onto the lower. Of an odd number, the middle one waits a step.
  for (int count = blockDim.x; count > 1; count -= count / 2) {
    __syncthreads();
    if (own < count / 2) sums[own] += sums[own + count - count / 2];
  }
  if (own == 0) atomicAdd(out, sums[0]);
}

}  // namespace

void reduce_naive(const float* in, float* out, int n, Block block, Stream stream) {
  const int threads = block.x * block.y;
  cudaMemsetAsync(out, 0, sizeof(float), stream);
  add_each_value<<<ceil_div(n, threads), threads, 0, stream>>>(in, out, n);
}

void reduce_tiled(const float* in, float* out, int n, Block block, Stream stream) {
  const int threads = block.x * block.y;
  cudaMemsetAsync(out, 0, sizeof(float), stream);
  add_each_block<<<ceil_div(n, threads), threads, threads * sizeof(float), stream>>>(in, out, n);
}

}  // namespace photofinish::kernels
