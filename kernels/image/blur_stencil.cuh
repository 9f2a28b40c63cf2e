// Both passes of the blur in one walk down a strip, on the integer dot-product instructions.
//
// Across, dp4a takes four samples at once. The samples stay where they lie in their words, and the taps are
// shifted to meet them. Down, two rows of 16-bit sums share a word, and dp2a takes both at once.
#pragma once

#include "kernels/image/blur_rounding.cuh"
#include "kernels/image/strips.cuh"
#include "operators/blur.hpp"

namespace photofinish::kernels {

/// A narrower window runs with zeros at both ends. Every tap must fit a byte.
template <int Radius, int Channels, int Rows, int Warps, class Rounding = GaussianRounding>
class BlurStencil : public StripStencil<Radius, Channels, Border::reflect_101, Rows, Warps> {
 public:
  static_assert(Rows % 2 == 0, "rows are taken in pairs");
  static constexpr bool is_brief = Radius == 2 && Channels == 1;

  explicit BlurStencil(const BlurTaps& taps, Rounding rounding = {}) : rounding_(rounding) {
    const auto tap = [&](int position) -> uint32_t {
      const int index = position - Radius + taps.window / 2;
      return index >= 0 && index < taps.window ? taps.weight[index] : 0;
    };
    for (int shift = 0; shift < 4; ++shift) {
      for (int i = 0; i < 4 * across_words; ++i) across_[shift][i / 4] |= tap(i - shift) << i % 4 * 8;
    }
    for (int i = 0; i <= Radius; ++i) {
      down_[i] = tap(2 * i) | tap(2 * i + 1) << 8 | tap(2 * i - 1) << 16 | tap(2 * i) << 24;
    }
  }

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    uint32_t pairs[Radius + 1][strip_bytes] = {};
    // Within an unrolled stretch, moving the pairs up costs nothing. All of a wide window would outgrow the
    // cache.
#pragma unroll(Radius <= 4 ? Rows / 2 + Radius : 3)
    for (int step = 0; step < Rows / 2 + Radius; ++step) {
      const auto upper = strip.read(2 * step);
      const auto lower = strip.read(2 * step + 1);
#pragma unroll
      for (int x = 0; x < strip_bytes; ++x) {
#pragma unroll
        for (int i = 0; i < Radius; ++i) pairs[i][x] = pairs[i + 1][x];
        pairs[Radius][x] = pick(across(upper, x), across(lower, x), 0, 1, 4, 5);
      }
      if (step < Radius) continue;

      uint32_t even[strip_bytes], odd[strip_bytes];
#pragma unroll
      for (int x = 0; x < strip_bytes; ++x) {
        even[x] = odd[x] = Rounding::start;
#pragma unroll
        for (int i = 0; i <= Radius; ++i) {
          even[x] = __dp2a_lo(pairs[i][x], down_[i], even[x]);
          odd[x] = __dp2a_hi(pairs[i][x], down_[i], odd[x]);
        }
        even[x] = rounding_(even[x]);
        odd[x] = rounding_(odd[x]);
      }
      strip.write(2 * (step - Radius), samples_in(even));
      strip.write(2 * (step - Radius) + 1, samples_in(odd));
    }
  }

 private:
  static constexpr int window = 2 * Radius + 1;
  static constexpr int across_words = ceil_div(window + 3, 4);

  __device__ __forceinline__ static uint2 samples_in(const uint32_t* words) {
    return {collect<Rounding::byte>(words), collect<Rounding::byte>(words + 4)};
  }

  template <class Row>
  __device__ __forceinline__ uint32_t across(const Row& row, int x) const {
    // All outputs of a channel cut its samples into the same fours, so each four is gathered only once.
    constexpr int origin = Channels == 1 ? round_up(Radius, 4) : Radius;
    const int first = origin + x / Channels - Radius;
    uint32_t sum = 0;
#pragma unroll
    for (int i = 0; i < across_words; ++i) {
      if (4 * i >= first % 4 + window) break;
      const int position = ((first / 4 + i) * 4 - origin) * Channels + x % Channels;
      sum = __dp4a(row.template four<Channels>(position), across_[first % 4][i], sum);
    }
    return sum;
  }

  uint32_t across_[4][across_words] = {};  ///< The taps, moved up by 0 to 3 bytes.
  uint32_t down_[Radius + 1] = {};         ///< A pair of rows' taps: low half for even outputs, high for odd.
  Rounding rounding_;
};

}  // namespace photofinish::kernels
