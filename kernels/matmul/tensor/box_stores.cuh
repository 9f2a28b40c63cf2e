// How wgmma's sums leave the registers: rounded into boxes in shared memory, which the copy engine stores.
#pragma once

#include "kernels/matmul/tensor/tma.cuh"

namespace photofinish::kernels {

/// Rounds four pieces of 8×8 sums, and stores them where the lanes say: eight lanes give the rows of each.
template <class Number, bool Transposed>
__device__ __forceinline__ void store_pieces(const float* sums, void* row) {
  const auto two = [&](int i) { return two_rounded<Number>(sums[2 * i], sums[2 * i + 1]); };
#define STMATRIX(form)                                                        \
  asm volatile("stmatrix.sync.aligned.m8n8.x4" form                           \
               ".shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(row)), \
               "r"(two(0)), "r"(two(1)), "r"(two(2)), "r"(two(3))             \
               : "memory")
  if constexpr (Transposed) {
    STMATRIX(".trans");
  } else {
    STMATRIX("");
  }
#undef STMATRIX
}

/// A warp fills its boxes in turn, and goes on to its next tile while the last are stored.
template <class Number, int Boxes, int Count, class Box>
__device__ __forceinline__ void store_in_boxes(const float (&sums)[Count], Box* boxes, const CUtensorMap& map,
                                               int2 corner) {
  constexpr int box_sums = box_columns / 2;
  const int lane = threadIdx.x % warp_size, row = lane % 16;
#pragma unroll
  for (int box = 0; box < Count / box_sums; ++box) {
    // After an odd number of boxes, the next tile starts in the one that was used last.
    if (lane == 0)
      Boxes == 1 || (box == 0 && Count / box_sums % 2 == 1) ? wait_for_stored_boxes<0>()
                                                            : wait_for_stored_boxes<1>();
    __syncwarp();
#pragma unroll
    for (int piece = 0; piece < box_columns / 8; piece += 2)
      store_pieces<Number, false>(&sums[box * box_sums + piece * 4],
                                  &boxes[box % Boxes][row][((piece + lane / 16) ^ row % 8) * 8]);
    publish_to_copy_engine();
    __syncwarp();
    if (lane == 0) store_box(boxes[box % Boxes], map, {corner.x + box * box_columns, corner.y});
  }
}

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
        store_pieces<Number, true>(&sums[product][(box_top + top) / 2],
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
