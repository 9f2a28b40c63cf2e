// One thread for each output sample, reading its window straight from global memory.
//
// Neighbouring threads take neighbouring samples, so a warp's reads coalesce, and the cache serves the
// overlap between windows. Every neighbour is still a load instruction that fetches a single sample.
#pragma once

#include "kernels/image/frames.cuh"
#include "operators/window.hpp"

namespace photofinish::kernels {

template <class Operator, bool Batch>
__global__ void __launch_bounds__(max_block_threads)
    naive_window(Operator op, const typename Operator::In* in, typename Operator::Out* out,
                 ImageShape shape) {
  using In = typename Operator::In;
  assume_frames<Batch>(shape);
  const int sample = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = block_row(shape) * blockDim.y + threadIdx.y;
  if (sample >= shape.row_samples() || row >= shape.height) return;

  in += frame_start(shape), out += frame_start(shape);
  const int reach = op.radius_x * shape.channels;
  const bool inner = sample >= reach && sample < shape.row_samples() - reach && row >= op.radius_y &&
                     row < shape.height - op.radius_y;
  const auto index = row_start(row, shape.row_samples()) + sample;
  out[index] = inner ? op(InnerWindow<In>{in + index, shape.row_samples(), shape.channels})
                     : op(EdgeWindow<In, Operator::border>{in, shape, sample, row});
}

template <class Operator>
void apply_naive(const Operator& op, const typename Operator::In* in, typename Operator::Out* out,
                 ImageShape shape, Block block, Stream stream) {
  const dim3 grid = grid_covering(shape.row_samples(), shape, block);
  const auto kernel = shape.frames > 1 ? naive_window<Operator, true> : naive_window<Operator, false>;
  kernel<<<grid, threads_of(block), 0, stream>>>(op, in, out, shape);
}

}  // namespace photofinish::kernels
