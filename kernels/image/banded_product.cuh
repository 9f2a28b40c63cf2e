// A filter along a line is a product with a banded matrix, in which each column holds the taps, one place
// lower than the column before. Most of that matrix is zeros, but tensor cores are fast enough to multiply
// them too, and on bytes they are exact.
#pragma once

#include "kernels/image/strips.cuh"

namespace photofinish::kernels {

/// Turing's tensor cores were the first to take bytes.
inline constexpr int banded_architecture = 750;

template <class Stencil>
bool card_multiplies_bytes() {
  return compiled_architecture(walk_tiled_strips<Stencil, true, true>) >= banded_architecture;
}

/// Adds the product of 16×32 unsigned bytes and 32×8 bytes. Lanes come in groups of four, and group g has
/// rows g and g + 8 of the left matrix and of the sums, and column g of the right one. Its lane t holds:
///
///   of the left    places 4t to 4t + 3 of each row in x and y, and those 16 further on in z and w
///   of the right   the same places, in x and y
///   of the sums    columns 2t and 2t + 1, of the first row and then of the second
template <bool SignedRight>
__device__ __forceinline__ void add_byte_product([[maybe_unused]] int* sums, [[maybe_unused]] uint4 left,
                                                 [[maybe_unused]] uint2 right) {
#if __CUDA_ARCH__ >= 800
#define MMA(type)                                                  \
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8." type             \
      ".s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) \
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y))
#elif __CUDA_ARCH__ >= 750
  // Turing takes a quarter of that at a time.
#define MMA(type)                                                                          \
  for (int i = 0; i < 4; ++i)                                                              \
  asm("mma.sync.aligned.m8n8k16.row.col.s32.u8." type ".s32 {%0,%1}, {%2}, {%3}, {%0,%1};" \
      : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])                                   \
      : "r"(i == 0   ? left.x                                                              \
            : i == 1 ? left.y                                                              \
            : i == 2 ? left.z                                                              \
                     : left.w),                                                            \
        "r"(i < 2 ? right.x : right.y))
#else
#define MMA(type) __trap()
#endif
  if constexpr (SignedRight) {
    MMA("s8");
  } else {
    MMA("u8");
  }
#undef MMA
}

/// The same with signed bytes on the right, for the first 16 places alone.
__device__ __forceinline__ void add_half_byte_product(int* sums, uint2 left, uint32_t right) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.s8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(right));
#else
  add_byte_product<true>(sums, {left.x, left.y, 0, 0}, {right, 0});
#endif
}

}  // namespace photofinish::kernels
