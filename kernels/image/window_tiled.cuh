// A block fetches its part of the image, with a halo, into shared memory, and the windows read from there.
//
// Each sample comes from global memory about once, in whole words, and the border rule is applied once, while
// fetching. The price is a barrier and the halo. With one output for each thread, that is more than a small
// window gains, so a thread takes several, one below the other.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/image/frames.cuh"
#include "kernels/image/tile_size.hpp"
#include "operators/window.hpp"

namespace photofinish::kernels {

/// The whole block calls this. `left` and `top` may lie outside the image.
template <Border Rule, class Sample>
__device__ void fetch_tile(Sample* tile, WindowTile size, const Sample* in, ImageShape shape, int left,
                           int top) {
  constexpr int word_samples = 4 / sizeof(Sample);
  // A thread keeps to one column of words, and steps down the rows.
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, length = shape.row_samples();
  const int threads_across = size.fetchers.x, threads_down = size.fetchers.y;
  for (int x = thread % threads_across * word_samples;
       x < size.columns && thread < threads_across * threads_down; x += threads_across * word_samples) {
    const int first_y = thread / threads_across;
    if (left + x >= 0 && left + x + word_samples <= length && length % word_samples == 0 &&
        left % word_samples == 0) {
#pragma unroll 1
      for (int y = first_y; y < size.rows; y += threads_down)
        copy_async<4>(&tile[y * size.columns + x],
                      &in[row_start(inside<Rule>(top + y, shape.height), length) + left + x]);
      continue;
    }
    // At the sides, and where rows do not start on a word, it takes the samples one by one.
    int sources[word_samples];
    for (int i = 0; i < word_samples; ++i)
      sources[i] = sample_inside<Rule>(left + x + i, shape.width, shape.channels);
#pragma unroll 1
    for (int y = first_y; y < size.rows; y += threads_down) {
      const Sample* row = in + row_start(inside<Rule>(top + y, shape.height), length);
      for (int i = 0; i < word_samples; ++i) tile[y * size.columns + x + i] = __ldg(row + sources[i]);
    }
  }
  commit_copies();
  wait_for_copies<0>();
  __syncthreads();
}

template <class Operator>
__global__ void __launch_bounds__(max_block_threads)
    tiled_window(Operator op, const typename Operator::In* in, typename Operator::Out* out, ImageShape shape,
                 WindowTile size) {
  using In = typename Operator::In;
  extern __shared__ __align__(4) unsigned char tile_memory[];
  In* tile = reinterpret_cast<In*>(tile_memory);
  in += frame_start(shape), out += frame_start(shape);
  const int first_sample = blockIdx.x * blockDim.x;
  const int first_row = block_row(shape) * size.output_rows;
  fetch_tile<Operator::border>(tile, size, in, shape, first_sample - size.margin, first_row - op.radius_y);

  const int sample = first_sample + threadIdx.x;
  if (sample >= shape.row_samples()) return;
  const In* centre = tile + (threadIdx.y + op.radius_y) * size.columns + size.margin + threadIdx.x;
  auto* to = out + row_start(first_row + threadIdx.y, shape.row_samples()) + sample;
#pragma unroll 1
  for (int y = threadIdx.y; y < min(size.output_rows, shape.height - first_row); y += blockDim.y) {
    *to = op(InnerWindow<In>{centre, size.columns, shape.channels});
    centre += blockDim.y * size.columns;
    to += row_start(blockDim.y, shape.row_samples());
  }
}

template <class Operator>
void apply_tiled(const Operator& op, const typename Operator::In* in, typename Operator::Out* out,
                 ImageShape shape, Block block, Stream stream) {
  const WindowTile tile = window_tile(block, op.radius_x * shape.channels, op.radius_y, sizeof *in);
  const dim3 grid = grid_covering(shape.row_samples(), shape, {block.x, tile.output_rows});
  tiled_window<<<grid, threads_of(block), tile.bytes, stream>>>(op, in, out, shape, tile);
}

}  // namespace photofinish::kernels
