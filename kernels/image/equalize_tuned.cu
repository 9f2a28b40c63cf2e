// Equalization at the same speed on any image: each lane counts in a bank of shared memory of its own.
//
// No two lanes of a warp then meet, even if all pixels are alike. A few blocks stay on each multiprocessor
// and share out the image, so that the bins are cleared and summed, and the table is made, only that often.
#include <algorithm>

#include "kernels/image/equalize_table.cuh"
#include "kernels/image/image.hpp"
#include "kernels/image/packed_row.cuh"

namespace photofinish::kernels {
namespace {

constexpr int count_threads = 1024;
constexpr int count_blocks_per_sm = 1;
constexpr int look_up_blocks_per_sm = 8;
constexpr int loads_in_flight = 4;

/// Calls `use(index, vector)` for this thread's share of the vectors, first to last or last to first.
template <bool Backwards, class Use>
__device__ __forceinline__ void for_each_vector(const uint8_t* in, int vectors, const Use& use) {
  const int batch = blockDim.x * loads_in_flight;
  for (int first = blockIdx.x * batch + threadIdx.x; first < vectors; first += gridDim.x * batch) {
    const auto index = [&](int i) { return Backwards ? vectors - 1 - i : i; };
    uint4 held[loads_in_flight];
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i) {
      held[i] = __ldg(reinterpret_cast<const uint4*>(in) + index(min(first + i * blockDim.x, vectors - 1)));
    }
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i) {
      if (first + i * blockDim.x < vectors) use(index(first + i * blockDim.x), held[i]);
    }
  }
}

/// A lone frame has kernels of its own, which need not wait for this index before their first load.
template <bool Batch>
__device__ unsigned own_frame() {
  return Batch ? blockIdx.y : 0;
}

template <bool Batch>
__global__ void __launch_bounds__(count_threads)
    count_by_lane(const uint8_t* in, Histogram* histograms, int pixels) {
  in += row_start(own_frame<Batch>(), pixels);
  __shared__ unsigned bins[levels][warp_size];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  for (int level = warp; level < levels; level += count_threads / warp_size) bins[level][lane] = 0;
  __syncthreads();

  for_each_vector<false>(in, pixels / sizeof(uint4), [&](int, uint4 vector) {
    for (const uint32_t word : {vector.x, vector.y, vector.z, vector.w}) {
#pragma unroll
      for (int i = 0; i < 4; ++i) atomicAdd(&bins[pick(word, 0, i, 4, 4, 4)][lane], 1);
    }
  });
  if (blockIdx.x == 0 && threadIdx.x < pixels % sizeof(uint4))
    atomicAdd(&bins[in[pixels - 1 - lane]][lane], 1);
  __syncthreads();

  if (threadIdx.x >= levels) return;
  unsigned count = 0;
#pragma unroll
  for (int i = 0; i < warp_size; ++i) count += bins[threadIdx.x][(lane + i) % warp_size];
  if (count > 0) atomicAdd(&histograms[own_frame<Batch>()].counts[threadIdx.x], count);
}

/// Starts at the end of the image, which the count has just left in the L2 cache.
template <bool Batch>
__global__ void __launch_bounds__(levels)
    look_up_vectors(const uint8_t* in, const Histogram* histograms, uint8_t* out, int pixels) {
  in += row_start(own_frame<Batch>(), pixels), out += row_start(own_frame<Batch>(), pixels);
  __shared__ uint8_t table[levels];
  table[threadIdx.x] = table_entry(histograms[own_frame<Batch>()].counts);
  __syncthreads();

  const auto look_up = [&](uint32_t word) {
    uint32_t found[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) found[i] = table[pick(word, 0, i, 4, 4, 4)];
    return collect<0>(found);
  };
  for_each_vector<true>(in, pixels / sizeof(uint4), [&](int index, uint4 vector) {
    reinterpret_cast<uint4*>(out)[index] = {look_up(vector.x), look_up(vector.y), look_up(vector.z),
                                            look_up(vector.w)};
  });
  if (blockIdx.x == 0 && threadIdx.x < pixels % sizeof(uint4)) {
    out[pixels - 1 - threadIdx.x] = table[in[pixels - 1 - threadIdx.x]];
  }
}

}  // namespace

void equalize_tuned(const uint8_t* in, Histogram* scratch, uint8_t* out, ImageShape shape, Stream stream) {
  const int pixels = shape.width * shape.height;
  // Frames that do not begin on 16 bytes would make the wide accesses misaligned.
  if (shape.frames > 1 && pixels % sizeof(uint4) != 0)
    return equalize_plain(in, scratch, out, shape, {true, {32, 32}, stream});
  const auto blocks = [&](int threads, int per_sm) {
    return dim3(std::min(ceil_div<int>(pixels, threads * loads_in_flight * sizeof(uint4)),
                         std::max(1, per_sm * multiprocessor_count() / shape.frames)),
                shape.frames);
  };
  const auto count = shape.frames > 1 ? count_by_lane<true> : count_by_lane<false>;
  const auto look_up = shape.frames > 1 ? look_up_vectors<true> : look_up_vectors<false>;
  cudaMemsetAsync(scratch, 0, shape.frames * sizeof(Histogram), stream);
  count<<<blocks(count_threads, count_blocks_per_sm), count_threads, 0, stream>>>(in, scratch, pixels);
  look_up<<<blocks(levels, look_up_blocks_per_sm), levels, 0, stream>>>(in, scratch, out, pixels);
}

}  // namespace photofinish::kernels
