// Both passes of the blur on one segment at a time, down and then across, without leaving 16-bit lanes.
//
// The second pass's sums need 24 bits. Splitting its input into high and low bytes gives two sums that each
// fit 16, and twice as many lanes to a vector as 32-bit arithmetic would.
#include <array>

#include "cpu/image/special.hpp"
#include "cpu/image/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/blur_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint16_t, 32>;

/// The taps are symmetric, so each pair of neighbours shares a multiplication.
template <std::size_t Count, class At>
HWY_INLINE auto weighted_sum(const std::array<std::uint16_t, Count>& weights, const At& at) {
  auto sum = hn::Mul(at(0), hn::Set(Words(), weights[0]));
#pragma GCC unroll 16
  for (int i = 1; i < int{Count}; ++i) {
    sum = hn::Add(sum, hn::Mul(hn::Add(at(-i), at(i)), hn::Set(Words(), weights[i])));
  }
  return sum;
}

/// A narrower window runs with zeros at both ends.
template <int Radius>
void blur_within(WindowRows window, std::uint8_t* HWY_RESTRICT out, int count, int channels,
                 const BlurTaps& taps) {
  const int radius = taps.window / 2;
  std::array<std::uint16_t, Radius + 1> weights{};  // By distance from the centre.
  std::copy_n(taps.weight + radius, radius + 1, weights.begin());
  std::array<const std::uint8_t*, 2 * Radius + 1> rows{};
  for (int dy = -Radius; dy <= Radius; ++dy)
    rows[Radius + dy] = window[radius + std::clamp(dy, -radius, radius)];

  const Words words;
  const hn::Rebind<std::uint8_t, Words> bytes;
  const int lanes = static_cast<int>(hn::Lanes(words));
  alignas(64) Padded<std::uint16_t, std::uint8_t> high_storage;
  alignas(64) Padded<std::uint16_t, std::uint8_t> low_storage;
  std::uint16_t* high = high_storage.data() + segment_margin;
  std::uint16_t* low = low_storage.data() + segment_margin;

  const int reach = round_up(Radius * channels, lanes);
  for (int x = -reach; x < count + reach; x += lanes) {
    const auto down = weighted_sum(weights, [&](int dy) HWY_ATTR {
      return hn::PromoteTo(words, hn::LoadU(bytes, rows[Radius + dy] + x));
    });
    hn::Store(hn::ShiftRight<8>(down), words, high + x);
    hn::Store(hn::And(down, hn::Set(words, 255)), words, low + x);
  }
  for (int x = 0; x < count; x += lanes) {
    const auto highs =
        weighted_sum(weights, [&](int dx) HWY_ATTR { return hn::LoadU(words, high + (x + dx * channels)); });
    const auto lows =
        weighted_sum(weights, [&](int dx) HWY_ATTR { return hn::LoadU(words, low + (x + dx * channels)); });
    const auto rounded = hn::Add(hn::Add(highs, hn::ShiftRight<8>(lows)), hn::Set(words, 128));
    hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRight<8>(rounded)), bytes, out + x);
  }
}

void blur_vectors(WindowRows rows, std::uint8_t* out, int count, int channels, const BlurTaps& taps) {
  if (taps.window <= 3) return blur_within<1>(rows, out, count, channels, taps);
  if (taps.window <= 5) return blur_within<2>(rows, out, count, channels, taps);
  if (taps.window <= 9) return blur_within<4>(rows, out, count, channels, taps);
  if (taps.window <= 15) return blur_within<7>(rows, out, count, channels, taps);
  if (taps.window <= 23) return blur_within<11>(rows, out, count, channels, taps);
  blur_within<15>(rows, out, count, channels, taps);
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(blur_vectors);

void blur_segment(WindowRows rows, std::uint8_t* out, int count, int channels, const BlurTaps& taps) {
  HWY_DYNAMIC_DISPATCH(blur_vectors)(rows, out, count, channels, taps);
}

void blur_tuned(Input in, Output out, ImageShape shape, const BlurTaps& taps) {
  if (shape.depth != Depth::u8) return blur_deep(in, out, shape, taps);
  for_each_segment<Border::reflect_101>(in.data(), out.data(), shape, taps.window / 2,
                                        [&](WindowRows rows, std::uint8_t* to, int count) {
                                          blur_segment(rows, to, count, shape.channels, taps);
                                        });
}

}  // namespace photofinish::cpu
#endif
