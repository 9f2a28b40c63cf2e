// Any linear filter for 16-bit and float samples. A thread has a column of outputs, so each float that it
// reads from the tile serves up to eight sums.
#include "kernels/image/deep.hpp"
#include "kernels/image/frames.cuh"

namespace photofinish::kernels {
namespace {

constexpr int tile_columns = 64, block_rows = 4, thread_rows = 8, tile_rows = block_rows * thread_rows;

template <class T, int Size>
__global__ void __launch_bounds__(tile_columns* block_rows)
    convolve_columns(const GRID_CONSTANT ConvolveTaps taps, const T* in, T* out, ImageShape shape) {
  constexpr int radius = Size / 2;
  __shared__ float tile[tile_rows + 2 * radius][tile_columns + 6 * radius];
  in += frame_start(shape), out += frame_start(shape);
  const int length = shape.row_samples(), reach = radius * shape.channels;
  const int left = blockIdx.x * tile_columns, top = block_row(shape) * tile_rows;
  for (int x = threadIdx.x; x < tile_columns + 2 * reach; x += tile_columns) {
    const int sample = sample_inside<Border::reflect_101>(left + x - reach, shape.width, shape.channels);
#pragma unroll 4
    for (int y = threadIdx.y; y < tile_rows + 2 * radius; y += block_rows)
      tile[y][x] =
          in[row_start(inside<Border::reflect_101>(top + y - radius, shape.height), length) + sample];
  }
  __syncthreads();

  const int first_row = threadIdx.y * thread_rows;
  float sums[thread_rows] = {};
#pragma unroll 1
  for (int dx = 0; dx < Size; ++dx) {
#pragma unroll
    for (int y = 0; y < thread_rows + 2 * radius; ++y) {
      const float value = tile[first_row + y][threadIdx.x + dx * shape.channels];
#pragma unroll
      for (int i = 0; i < thread_rows; ++i) {
        if (y >= i && y - i < Size) sums[i] += taps.weight[y - i][dx] * value;
      }
    }
  }
  const int sample = left + threadIdx.x;
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) {
    const int row = top + first_row + i;
    if (sample < length && row < shape.height) out[row_start(row, length) + sample] = saturated<T>(sums[i]);
  }
}

template <class T>
void launch(const T* in, T* out, ImageShape shape, const ConvolveTaps& taps, Stream stream) {
  const dim3 grid = grid_covering(shape.row_samples(), shape, {tile_columns, tile_rows});
  with_constant<1, max_convolve_window, 2>(taps.window, [&](auto size) {
    convolve_columns<T, decltype(size)::value>
        <<<grid, dim3(tile_columns, block_rows), 0, stream>>>(taps, in, out, shape);
  });
}

}  // namespace

void convolve_deep(const uint8_t* in, uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                   Stream stream) {
  with_deep_sample(shape,
                   [&]<class T>(T) { launch(samples_of<T>(in), samples_of<T>(out), shape, taps, stream); });
}

}  // namespace photofinish::kernels
