// Four colour pixels fill three words. Two dp2a take each pixel's bytes where they lie.
#pragma once

#include "kernels/image/packed_row.cuh"
#include "operators/gray.hpp"

namespace photofinish::kernels {

/// From B G R B, G R B G and R B G R.
__device__ __forceinline__ uint32_t four_grays(uint32_t first, uint32_t second, uint32_t third) {
  // With the weights doubled, a result is a whole byte of its sum and needs no shift.
  constexpr uint32_t b = 2 * gray_blue, g = 2 * gray_green, r = 2 * gray_red, half = 32768;
  const uint32_t sums[]{__dp2a_lo(b | g << 16, first, __dp2a_hi(r, first, half)),
                        __dp2a_hi(b << 16, first, __dp2a_lo(g | r << 16, second, half)),
                        __dp2a_hi(b | g << 16, second, __dp2a_lo(r, third, half)),
                        __dp2a_lo(b << 16, third, __dp2a_hi(g | r << 16, third, half))};
  return collect<2>(sums);
}

}  // namespace photofinish::kernels
