// Blocks that run together take a patch of C, not a row of it, so that they share A and B in the L2 cache.
#pragma once

#include <algorithm>

#include "kernels/common/divisor.cuh"
#include "operators/shapes.hpp"

namespace photofinish::kernels {

class TileOrder {
 public:
  TileOrder(MatmulShape shape, int tile_rows, int tile_columns, int patch_height = 16)
      : across_(ceil_div(shape.n, tile_columns)),
        down_(ceil_div(shape.m, tile_rows)),
        height_(std::min(patch_height, down_)),
        last_height_((down_ - 1) % height_.value + 1),
        patch_tiles_(across_ * height_.value) {}

  [[nodiscard]] HOST_DEVICE int count() const { return across_ * down_; }

  /// The column and the row of the nth tile.
  [[nodiscard]] __device__ int2 operator[](int nth) const {
    const int patch = patch_tiles_.quotient(nth), within = nth - patch * patch_tiles_.value;
    const int top = patch * height_.value;
    const Divisor height = top + height_.value < down_ ? height_ : last_height_;
    const int column = height.quotient(within);
    return {column, top + within - column * height.value};
  }

 private:
  int across_, down_;
  Divisor height_, last_height_, patch_tiles_;
};

}  // namespace photofinish::kernels
