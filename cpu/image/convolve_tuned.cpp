// Convolution a row of taps at a time: the input row is converted to float once, and added to the segment's
// sums once for each tap. Four vectors go together, so that no multiply-add waits for the one before.
#include "cpu/image/segments.hpp"
#include "cpu/image/special.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/convolve_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Integers = hn::RebindToSigned<Floats>;
using Bytes = hn::Rebind<std::uint8_t, Floats>;

void convolve_vectors(WindowRows rows, std::uint8_t* HWY_RESTRICT out, int count, int channels,
                      const ConvolveTaps& taps) {
  const Floats floats;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(floats));
  const int reach = taps.window / 2 * channels;
  alignas(64) Padded<float, std::uint8_t> samples;
  alignas(64) std::array<float, max_segment> sums;
  std::fill_n(sums.begin(), count, 0.0F);

  for (int y = 0; y < taps.window; ++y) {
    for (std::ptrdiff_t x = 0; x < count + 2 * reach; x += lanes) {
      const auto whole = hn::PromoteTo(Integers(), hn::LoadU(Bytes(), rows[y] - reach + x));
      hn::Store(hn::ConvertTo(floats, whole), floats, &samples[x]);
    }
    for (std::ptrdiff_t x = 0; x < count; x += 4 * lanes) {
      auto first = hn::Load(floats, &sums[x]);
      auto second = hn::Load(floats, &sums[x + lanes]);
      auto third = hn::Load(floats, &sums[x + 2 * lanes]);
      auto fourth = hn::Load(floats, &sums[x + 3 * lanes]);
      const float* from = &samples[x];
      for (int tap = 0; tap < taps.window; ++tap, from += channels) {
        const auto weight = hn::Set(floats, taps.weight[y][tap]);
        first = hn::MulAdd(weight, hn::LoadU(floats, from), first);
        second = hn::MulAdd(weight, hn::LoadU(floats, from + lanes), second);
        third = hn::MulAdd(weight, hn::LoadU(floats, from + 2 * lanes), third);
        fourth = hn::MulAdd(weight, hn::LoadU(floats, from + 3 * lanes), fourth);
      }
      hn::Store(first, floats, &sums[x]);
      hn::Store(second, floats, &sums[x + lanes]);
      hn::Store(third, floats, &sums[x + 2 * lanes]);
      hn::Store(fourth, floats, &sums[x + 3 * lanes]);
    }
  }
  for (std::ptrdiff_t x = 0; x < count; x += lanes) {
    hn::StoreU(hn::DemoteTo(Bytes(), hn::NearestInt(hn::Load(floats, &sums[x]))), Bytes(), out + x);
  }
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(convolve_vectors);

void convolve_tuned(Input in, Output out, ImageShape shape, const ConvolveTaps& taps) {
  if (shape.depth != Depth::u8) return convolve_deep(in, out, shape, taps);
  for_each_segment<Border::reflect_101>(
      in.data(), out.data(), shape, taps.window / 2, [&](WindowRows rows, std::uint8_t* to, int count) {
        HWY_DYNAMIC_DISPATCH(convolve_vectors)(rows, to, count, shape.channels, taps);
      });
}

}  // namespace photofinish::cpu
#endif
