// A large median by a sliding histogram. A thread walks down a column, and each step takes one row out of its
// counts and puts one in. The median moves little from step to step, so the search for it starts from the
// last.
#include "kernels/image/deep.hpp"
#include "kernels/image/frames.cuh"

namespace photofinish::kernels {
namespace {

constexpr int threads = 64, band_rows = 40;

__global__ void __launch_bounds__(threads)
    slide_histograms(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, ImageShape shape,
                     int radius) {
  __shared__ uint16_t counts[levels][threads];
  in += frame_start(shape), out += frame_start(shape);
  const int length = shape.row_samples();
  const int sample = blockIdx.x * threads + threadIdx.x, top = block_row(shape) * band_rows;
  if (sample >= length || top >= shape.height) return;
  // Each lane of a warp has a bank to itself.
  const int own = threadIdx.x % warp_size * 2 + threadIdx.x / warp_size;
  for (int level = 0; level < levels; ++level) counts[level][own] = 0;

  const int channel = sample % shape.channels, last = length - shape.channels + channel;
  int median = 0, below = 0;
  const auto count_row = [&](int y, int change) {
    const uint8_t* row = in + row_start(inside<Border::replicate>(y, shape.height), length);
#pragma unroll 8
    for (int dx = -radius; dx <= radius; ++dx) {
      const int level = row[min(max(sample + dx * shape.channels, channel), last)];
      counts[level][own] += change;
      below += level < median ? change : 0;
    }
  };
  for (int y = top - radius; y < top + radius; ++y) count_row(y, 1);
  const int half = (2 * radius + 1) * (2 * radius + 1) / 2;
  for (int y = top; y < min(top + band_rows, shape.height); ++y) {
    count_row(y + radius, 1);
    while (below > half) below -= counts[--median][own];
    while (below + counts[median][own] <= half) below += counts[median++][own];
    out[row_start(y, length) + sample] = median;
    count_row(y - radius, -1);
  }
}

}  // namespace

void median_counted(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  const dim3 grid = grid_covering(shape.row_samples(), shape, {threads, band_rows});
  slide_histograms<<<grid, threads, 0, stream>>>(in, out, shape, window / 2);
}

}  // namespace photofinish::kernels
