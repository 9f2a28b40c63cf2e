// How wgmma's sums leave the registers: rounded into boxes in shared memory, which the copy engine stores.
#pragma once

#include "kernels/matmul/tensor/warpgroup_tiling.cuh"

namespace photofinish::kernels {

/// A lane's share of four pieces of 8×8 sums.
template <class Number>
__device__ __forceinline__ uint4 rounded_pieces(const float* sums) {
  const auto two = [&](int i) { return two_rounded<Number>(sums[2 * i], sums[2 * i + 1]); };
  return {two(0), two(1), two(2), two(3)};
}

/// Stores them where the lanes say: eight lanes give the rows of each.
template <bool Transposed>
__device__ __forceinline__ void store_pieces(uint4 pieces, void* row) {
#define STMATRIX(form)                                                        \
  asm volatile("stmatrix.sync.aligned.m8n8.x4" form                           \
               ".shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(row)), \
               "r"(pieces.x), "r"(pieces.y), "r"(pieces.z), "r"(pieces.w)     \
               : "memory")
  if constexpr (Transposed) {
    STMATRIX(".trans");
  } else {
    STMATRIX("");
  }
#undef STMATRIX
}

/// A warp's 16 rows of a tile that is not turned. It fills its boxes in turn, and must wait for the copy
/// engine before it fills one again. So it holds the last sums back in registers, until its next tile is
/// under way.
template <class Tiling>
class WarpStores {
 public:
  __device__ WarpStores(typename Tiling::OutputBox* boxes, const CUtensorMap& map)
      : boxes_(boxes), map_(map) {}

  __device__ __forceinline__ void start(const float* sums, int2 corner) {
    finish();
    corner_ = corner;
#pragma unroll
    for (int box = 0; box < Tiling::boxes_across; ++box) {
#pragma unroll
      for (int i = 0; i < fours; ++i)
        rounded_[box][i] = rounded_pieces<typename Tiling::Number>(&sums[(box * fours + i) * 8]);
      if (box < first_held) store(box);
    }
    holds_ = true;
  }

  __device__ __forceinline__ void finish() {
    if (!holds_) return;
#pragma unroll
    for (int box = first_held; box < Tiling::boxes_across; ++box) store(box);
    holds_ = false;
  }

 private:
  static constexpr int fours = box_columns / 16, first_held = Tiling::boxes_across - Tiling::held_boxes;

  __device__ __forceinline__ void store(int box) {
    const int lane = threadIdx.x % warp_size, row = lane % 16;
    auto& to = boxes_[box % Tiling::warp_boxes];
    // After an odd number of boxes, the next tile starts in the one that was used last.
    if (lane == 0)
      Tiling::warp_boxes == 1 || (box == 0 && Tiling::boxes_across % 2 == 1) ? wait_for_stored_boxes<0>()
                                                                             : wait_for_stored_boxes<1>();
    __syncwarp();
#pragma unroll
    for (int i = 0; i < fours; ++i)
      store_pieces<false>(rounded_[box][i], &to[row][((2 * i + lane / 16) ^ row % 8) * 8]);
    publish_to_copy_engine();
    __syncwarp();
    if (lane == 0) store_box(to, map_, {corner_.x + box * box_columns, corner_.y});
  }

  typename Tiling::OutputBox* boxes_;
  const CUtensorMap& map_;
  uint4 rounded_[Tiling::boxes_across][fours] = {};
  int2 corner_{};
  bool holds_ = false;
};

/// In a turned tile a warp has 16 columns of each product, so the four of a warpgroup fill a box between
/// them.
template <class Number, int Products, int Count, class Box>
__device__ __forceinline__ void store_turned(const float (&sums)[Products][Count], Box* boxes,
                                             const CUtensorMap& map, int2 corner, int warp) {
  const int group = warp / 4, lane = threadIdx.x % warp_size;
  const bool stores = warp % 4 == 0 && lane == 0;
  // Barrier 0 is that of __syncthreads().
  const auto meet_warpgroup = [&] { asm volatile("bar.sync %0, 128;" ::"r"(1 + group) : "memory"); };
  const int piece = warp % 4 * 2 + lane / 8 % 2, row = lane / 16 * 8 + lane % 8;
  constexpr int rows = 2 * Count, box_rows = std::extent_v<Box>;
  // In both loops over rows, the last step moves back inside, and stores some rows twice.
#pragma unroll
  for (int stored = 0; stored < rows; stored += box_rows) {
    const int box_top = min(stored, rows - box_rows);
#pragma unroll
    for (int product = 0; product < Products; ++product) {
      const int box = group * Products + product;
      if (stores) wait_for_stored_boxes<Products - 1>();
      __syncwarp();
      meet_warpgroup();
#pragma unroll
      for (int filled = 0; filled < box_rows; filled += 16) {
        const int top = min(filled, box_rows - 16);
        store_pieces<true>(rounded_pieces<Number>(&sums[product][(box_top + top) / 2]),
                           &boxes[box][top + row][(piece ^ row % 8) * 8]);
      }
      publish_to_copy_engine();
      meet_warpgroup();
      if (stores) store_box(boxes[box], map, {corner.x + box * box_columns, corner.y + box_top});
    }
  }
  __syncwarp();
}

}  // namespace photofinish::kernels
