// From a histogram to the table that equalizes it.
#pragma once

#include "kernels/common/grid.cuh"
#include "operators/equalize.hpp"

namespace photofinish::kernels {

/// A block of one thread for each level calls this together, and each gets its level's entry.
__device__ __forceinline__ uint8_t table_entry(const unsigned* counts) {
  __shared__ unsigned warp_totals[levels / warp_size];
  __shared__ unsigned darkest;
  const int level = threadIdx.x, warp = level / warp_size, lane = level % warp_size;
  const unsigned count = counts[level];
  unsigned up_to = count;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(whole_warp, up_to, distance);
    if (lane >= distance) up_to += earlier;
  }
  if (lane == warp_size - 1) warp_totals[warp] = up_to;
  __syncthreads();

  unsigned pixels = 0;
#pragma unroll
  for (int i = 0; i < levels / warp_size; ++i) {
    if (i == warp) up_to += pixels;
    pixels += warp_totals[i];
  }
  if (count > 0 && up_to == count) darkest = count;
  __syncthreads();
  return equalized(level, up_to, darkest, pixels);
}

}  // namespace photofinish::kernels
