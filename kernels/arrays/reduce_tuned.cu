// A sum at the speed of memory. The tree is the slow part, so each thread first adds up many values by
// itself, from wide loads that are all under way together. A warp then combines its threads' sums by
// shuffles, which pass values from register to register. Each block leaves one part, and a last block adds up
// the parts.
#include <algorithm>

#include "kernels/arrays/arrays.hpp"
#include "kernels/common/grid.cuh"

namespace photofinish::kernels {
namespace {

constexpr int threads = 512;
constexpr int loads_in_flight = 4;
constexpr int tile_vectors = threads * loads_in_flight;
constexpr int most_parts = 4 * tile_vectors;  // As many as the last block loads at once.

__device__ float warp_sum(float value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(whole_warp, value, distance);
  return value;
}

/// The result is in the first thread.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[threads / warp_size];
  value = warp_sum(value);
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  return warp_sum(threadIdx.x < threads / warp_size ? warp_sums[threadIdx.x] : 0);
}

__global__ void __launch_bounds__(threads)
    sum_for_each_block(const float* __restrict__ in, float* out, int n) {
  const int vectors = n / 4;
  float sum = blockIdx.x == 0 && threadIdx.x < n % 4 ? in[n - 1 - threadIdx.x] : 0;
  for (int first = blockIdx.x * tile_vectors + threadIdx.x; first < vectors;
       first += gridDim.x * tile_vectors) {
    float4 held[loads_in_flight];
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i) {
      const int vector = first + i * threads;
      held[i] = vector < vectors ? reinterpret_cast<const float4*>(in)[vector] : float4{};
    }
#pragma unroll
    for (const float4 four : held) sum += (four.x + four.y) + (four.z + four.w);
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

}  // namespace

int reduce_tuned_parts(int n) { return std::min(ceil_div(n, 4 * tile_vectors), most_parts); }

void reduce_tuned(const float* in, float* parts, float* out, int n, Stream stream) {
  const int blocks = reduce_tuned_parts(n);
  sum_for_each_block<<<blocks, threads, 0, stream>>>(in, blocks > 1 ? parts : out, n);
  if (blocks > 1) sum_for_each_block<<<1, threads, 0, stream>>>(parts, out, blocks);
}

}  // namespace photofinish::kernels
