// A thread keeps the sums of its whole strip in registers, and adds each input row to all that it reaches.
//
// A sample is then converted to float once for a strip, not once for a tap, and a tap is fetched once for
// eight outputs. Nearly every instruction that remains is a multiply-add.
#pragma once

#include "kernels/image/strips.cuh"
#include "operators/convolve.hpp"

namespace photofinish::kernels {

/// A narrower window runs with zeros around it.
template <int Size, int Channels, int Rows, int Warps>
class ConvolveStencil : public StripStencil<Size / 2, Channels, Border::reflect_101, Rows, Warps> {
 public:
  explicit ConvolveStencil(const ConvolveTaps& taps) {
    const int margin = (Size - taps.window) / 2;
    for (int y = 0; y < taps.window; ++y) {
      for (int x = 0; x < taps.window; ++x) weight_[y + margin][x + margin] = taps.weight[y][x];
    }
  }

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    constexpr int reach = Size / 2 * Channels;
    float sums[Rows][strip_bytes] = {};
    // For wide windows, the unrolled code would outgrow its cache.
#pragma unroll(Size <= 5 ? Rows + Size - 1 : 1)
    for (int input = 0; input < Rows + Size - 1; ++input) {
      const auto row = strip.read(input);
      float samples[strip_bytes + 2 * reach];
#pragma unroll
      for (int x = 0; x < strip_bytes + 2 * reach; ++x) samples[x] = row.as_float(x - reach);
#pragma unroll
      for (int y = 0; y < Rows; ++y) {
        if (input < y || input >= y + Size) continue;
#pragma unroll
        for (int tap = 0; tap < Size; ++tap) {
          const float weight = weight_[input - y][tap];
#pragma unroll
          for (int x = 0; x < strip_bytes; ++x) sums[y][x] += weight * samples[x + tap * Channels];
        }
      }
    }
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      uint32_t rounded[strip_bytes];
#pragma unroll
      for (int x = 0; x < strip_bytes; ++x) rounded[x] = __float_as_uint(round_to_sample_bits(sums[y][x]));
      strip.write(y, {collect<0>(rounded), collect<0>(rounded + 4)});
    }
  }

 private:
  __align__(16) float weight_[Size][Size + 1] = {};
};

}  // namespace photofinish::kernels
