// A block fetches its part of the image, with a halo, into shared memory, and the windows read from there.
//
// Each sample comes from global memory about once, and the border rule is applied once, while fetching. The
// price is a barrier and the halo, so the gain grows with the window: for a small one the cache does as well.
#pragma once

#include "kernels/common/grid.cuh"
#include "kernels/image/tile_size.hpp"
#include "operators/window.hpp"

namespace photofinish::kernels {

template <class Operator>
__global__ void __launch_bounds__(max_block_threads)
    tiled_window(Operator op, const typename Operator::In* in, typename Operator::Out* out,
                 ImageShape shape) {
  using In = typename Operator::In;
  extern __shared__ __align__(4) unsigned char tile_memory[];
  In* tile = reinterpret_cast<In*>(tile_memory);

  const int reach = op.radius_x * shape.channels;
  const int tile_columns = blockDim.x + 2 * reach;
  const int tile_rows = blockDim.y + 2 * op.radius_y;
  const int first_sample = blockIdx.x * blockDim.x;
  const int first_row = block_row() * blockDim.y;

  const int left = first_sample - reach;
  const int top = first_row - op.radius_y;
  const bool inner =
      left >= 0 && top >= 0 && left + tile_columns <= shape.row_samples() && top + tile_rows <= shape.height;
  for (int y = threadIdx.y; y < tile_rows; y += blockDim.y) {
    for (int x = threadIdx.x; x < tile_columns; x += blockDim.x) {
      In& held = tile[y * tile_columns + x];
      held = inner ? in[row_start(top + y, shape.row_samples()) + left + x]
                   : sample_at<Operator::border>(in, shape, left + x, top + y);
    }
  }
  __syncthreads();

  const int sample = first_sample + threadIdx.x;
  const int row = first_row + threadIdx.y;
  if (sample >= shape.row_samples() || row >= shape.height) return;
  const In* centre = tile + (threadIdx.y + op.radius_y) * tile_columns + threadIdx.x + reach;
  out[row_start(row, shape.row_samples()) + sample] =
      op(InnerWindow<In>{centre, tile_columns, shape.channels});
}

template <class Operator>
void apply_tiled(const Operator& op, const typename Operator::In* in, typename Operator::Out* out,
                 ImageShape shape, Block block, Stream stream) {
  const dim3 grid = grid_covering(shape.row_samples(), shape.height, block);
  const size_t shared_bytes =
      sizeof(typename Operator::In) * tile_samples(block, op.radius_x, op.radius_y, shape.channels);
  tiled_window<<<grid, threads_of(block), shared_bytes, stream>>>(op, in, out, shape);
}

}  // namespace photofinish::kernels
