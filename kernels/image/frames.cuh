// A batch in one launch: the grid has a layer of blocks for each frame. That saves a launch for each, and
// lets many small frames fill the card together.
#pragma once

#include "kernels/common/grid.cuh"
#include "operators/shapes.hpp"

namespace photofinish::kernels {

/// The frames of a batch are at most 65,535 rows high, which leaves the grid's z free to count them.
inline dim3 grid_covering(int columns, ImageShape shape, Block covered_by_one) {
  dim3 grid = grid_covering(columns, shape.height, covered_by_one);
  grid.z *= shape.frames;
  return grid;
}

/// This block's row and frame in such a grid.
__device__ inline int block_row(ImageShape shape) { return shape.frames > 1 ? blockIdx.y : block_row(); }
__device__ inline unsigned block_frame(ImageShape shape) { return shape.frames > 1 ? blockIdx.z : 0; }

/// Where that frame begins, in samples.
__device__ inline std::size_t frame_start(ImageShape shape) { return block_frame(shape) * shape.samples(); }

/// Finding its frame costs a short kernel up to a tenth of its time. So such a kernel is compiled twice, and
/// this lets the compiler drop that work from the one for a lone frame.
template <bool Batch>
__device__ inline void assume_frames(ImageShape& shape) {
  if (!Batch) shape.frames = 1;
}

}  // namespace photofinish::kernels
