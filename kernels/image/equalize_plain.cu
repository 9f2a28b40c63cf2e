// Equalization with one thread for each pixel.
//
// The naive count adds to the histogram in global memory, where all threads queue for 256 addresses. The
// tiled one counts a block's pixels in shared memory first, and adds only the totals.
#include "kernels/image/equalize_table.cuh"
#include "kernels/image/frames.cuh"
#include "kernels/image/image.hpp"

namespace photofinish::kernels {
namespace {

/// This thread's pixel, or -1 past the edge.
__device__ ptrdiff_t own_pixel(ImageShape shape) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = block_row(shape) * blockDim.y + threadIdx.y;
  return x < shape.width && y < shape.height ? ptrdiff_t(frame_start(shape)) + row_start(y, shape.width) + x
                                             : -1;
}

__global__ void __launch_bounds__(max_block_threads)
    naive_count(const uint8_t* in, Histogram* histograms, ImageShape shape) {
  unsigned* counts = histograms[block_frame(shape)].counts;
  if (const auto pixel = own_pixel(shape); pixel >= 0) atomicAdd(&counts[in[pixel]], 1);
}

__global__ void __launch_bounds__(max_block_threads)
    tiled_count(const uint8_t* in, Histogram* histograms, ImageShape shape) {
  unsigned* counts = histograms[block_frame(shape)].counts;
  __shared__ unsigned own_counts[levels];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
  for (int level = thread; level < levels; level += threads) own_counts[level] = 0;
  __syncthreads();
  if (const auto pixel = own_pixel(shape); pixel >= 0) atomicAdd(&own_counts[in[pixel]], 1);
  __syncthreads();
  for (int level = thread; level < levels; level += threads) {
    if (own_counts[level] > 0) atomicAdd(&counts[level], own_counts[level]);
  }
}

__global__ void __launch_bounds__(levels) fill_table(Histogram* histograms) {
  histograms[blockIdx.x].table[threadIdx.x] = table_entry(histograms[blockIdx.x].counts);
}

__global__ void __launch_bounds__(max_block_threads)
    naive_look_up(const uint8_t* in, const Histogram* histograms, uint8_t* out, ImageShape shape) {
  const uint8_t* table = histograms[block_frame(shape)].table;
  if (const auto pixel = own_pixel(shape); pixel >= 0) out[pixel] = table[in[pixel]];
}

}  // namespace

void make_equalize_table(Histogram* histogram, Stream stream) {
  fill_table<<<1, levels, 0, stream>>>(histogram);
}

void equalize_plain(const uint8_t* in, Histogram* scratch, uint8_t* out, ImageShape shape,
                    PlainLaunch launch) {
  const dim3 grid = grid_covering(shape.width, shape, launch.block);
  const dim3 block = threads_of(launch.block);
  cudaMemsetAsync(scratch, 0, shape.frames * sizeof(Histogram), launch.stream);
  (launch.tiled ? tiled_count : naive_count)<<<grid, block, 0, launch.stream>>>(in, scratch, shape);
  fill_table<<<shape.frames, levels, 0, launch.stream>>>(scratch);
  naive_look_up<<<grid, block, 0, launch.stream>>>(in, scratch, out, shape);
}

}  // namespace photofinish::kernels
