// Sobel on two samples at once, in half-precision arithmetic, whose absolute value costs no instruction.
//
// A whole number up to 2048, taken as the bits of a half, is that many times the smallest half. Sums of
// such halves are exact and keep that form, so nothing has to be converted, on the way in or out.
#pragma once

#include <cuda_fp16.h>

#include "kernels/image/strips.cuh"

namespace photofinish::kernels {

template <int Channels, int Rows, int Warps>
struct SobelStencil : StripStencil<1, Channels, Border::reflect_101, Rows, Warps> {
  static constexpr bool fits_registers = true;

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    const half2 two = __float2half2_rn(2);
    half2 slope[Rows + 2][strip_pairs], smooth[Rows + 2][strip_pairs];
#pragma unroll
    for (int y = 0; y < Rows + 2; ++y) {
      const auto row = strip.read(y);
      const auto at = [&](int position) { return same_bits<half2>(row.two(position)); };
      uint32_t strength[strip_pairs];
#pragma unroll
      for (int i = 0; i < strip_pairs; ++i) {
        const half2 left = at(pair_position(i) - Channels), right = at(pair_position(i) + Channels);
        slope[y][i] = right - left;
        smooth[y][i] = __hfma2(at(pair_position(i)), two, left + right);
        if (y < 2) continue;
        const half2 gx = __hfma2(slope[y - 1][i], two, slope[y - 2][i] + slope[y][i]);
        const half2 gy = smooth[y][i] - smooth[y - 2][i];
        strength[i] = __vminu2(same_bits<uint32_t>(__habs2(gx) + __habs2(gy)), 0x00ff00ff);
      }
      if (y >= 2) strip.write(y - 2, join_pairs<0>(strength));
    }
  }
};

}  // namespace photofinish::kernels
