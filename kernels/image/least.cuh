// The lesser of two words, sample by sample. A dilation is an erosion of the flipped image, so this serves
// both.
#pragma once

#include "kernels/image/packed_row.cuh"
#include "operators/morphology.hpp"

namespace photofinish::kernels {

/// An exclusive or with this turns the order of samples round.
template <class T>
uint32_t flip_for(Morphology morphology) {
  if (!morphology.dilates) return 0;
  return is_float<T> ? 0x80000000 : 0xffffffff;
}

/// Of bytes, only the second and the fourth come out right: one instruction compares halves, but none
/// compares bytes.
template <class T>
__device__ __forceinline__ uint32_t least(uint32_t first, uint32_t second) {
  return is_float<T> ? __float_as_uint(fminf(__uint_as_float(first), __uint_as_float(second)))
                     : __vminu2(first, second);
}

}  // namespace photofinish::kernels
