// With only a few rows of A, each value of B is used too seldom for a tile to pay, and the time is that of
// reading B. So B streams straight into registers, with many loads in flight, and a block's threads share out
// K.
#pragma once

#include "kernels/matmul/schedule.cuh"

namespace photofinish::kernels {

inline constexpr int streaming_threads = 512, most_streamed_rows = 4;
/// Eight threads read a line of the cache, and the others take other rows of B.
inline constexpr int streaming_across = 8, streaming_columns = 4 * streaming_across;

/// With several parts, `c` holds one matrix for each.
template <int Rows, int InFlight>
__global__ void __launch_bounds__(streaming_threads, 2)
    streamed_product(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                     MatmulShape shape, Parts parts) {
  constexpr int across = streaming_across, columns = streaming_columns, down = streaming_threads / across;
  const int part = blockIdx.y, end = part * parts.depth + parts.depth_of(part, shape.k);
  const int column = min(int(blockIdx.x * columns + threadIdx.x % across * 4), shape.n - 4);

  float sums[Rows][4] = {};
  for (int first = part * parts.depth + threadIdx.x / across; first < end; first += InFlight * down) {
    float4 fours[InFlight];
    float factors[InFlight][Rows];
#pragma unroll
    for (int i = 0; i < InFlight; ++i) {
      const int k = first + i * down;
      fours[i] =
          k < end ? __ldcs(reinterpret_cast<const float4*>(b + row_start(k, shape.n) + column)) : float4{};
#pragma unroll
      for (int row = 0; row < Rows; ++row)
        factors[i][row] = k < end && row < shape.m ? a[row_start(row, shape.k) + k] : 0;
    }
#pragma unroll
    for (int i = 0; i < InFlight; ++i) {
      const float values[]{fours[i].x, fours[i].y, fours[i].z, fours[i].w};
#pragma unroll
      for (int j = 0; j < 4 * Rows; ++j) sums[j / 4][j % 4] += factors[i][j / 4] * values[j % 4];
    }
  }

  __shared__ float warp_sums[streaming_threads / warp_size][Rows][columns];
#pragma unroll
  for (int j = 0; j < 4 * Rows; ++j) {
    float sum = sums[j / 4][j % 4];
    for (int distance = across; distance < warp_size; distance *= 2)
      sum += __shfl_xor_sync(whole_warp, sum, distance);
    if (threadIdx.x % warp_size < across)
      warp_sums[threadIdx.x / warp_size][j / 4][threadIdx.x % across * 4 + j % 4] = sum;
  }
  __syncthreads();
  static_assert(Rows * columns <= streaming_threads);
  const int row = threadIdx.x / columns, x = threadIdx.x % columns;
  if (row >= shape.m || blockIdx.x * columns + x >= shape.n) return;
  float sum = 0;
  for (const auto& warp : warp_sums) sum += warp[row][x];
  c[row_start(part * shape.m + row, shape.n) + blockIdx.x * columns + x] = sum;
}

inline bool suits_streaming(MatmulShape shape) { return shape.m <= most_streamed_rows && shape.n % 4 == 0; }

/// K is split only where B is too narrow to give every multiprocessor a block.
inline Parts streaming_parts(MatmulShape shape, int multiprocessors) {
  constexpr int least_depth = 2048;
  const int wanted = std::max(1, 3 * multiprocessors / 2 / ceil_div(shape.n, streaming_columns));
  const int depth = std::max(least_depth, ceil_div(shape.k, wanted));
  return {ceil_div(shape.k, depth), depth};
}

inline void launch_streaming(const float* a, const float* b, float* c, MatmulShape shape, Parts parts,
                             Stream stream) {
  const auto kernel = shape.m == 1 ? streamed_product<1, 8> : streamed_product<most_streamed_rows, 4>;
  kernel<<<dim3(ceil_div(shape.n, streaming_columns), parts.count), streaming_threads, 0, stream>>>(
      a, b, c, shape, parts);
}

}  // namespace photofinish::kernels
