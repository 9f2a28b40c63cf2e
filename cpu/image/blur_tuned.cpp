// Both passes of the blur on one segment at a time, down and then across, without leaving 16-bit lanes.
//
// The second pass's sums need 24 bits. Splitting its input into high and low bytes gives two sums that each
// fit 16, and twice as many lanes to a vector as 32-bit arithmetic would.
#include <array>

#include "cpu/image/blur.hpp"
#include "cpu/image/segments.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/blur_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint16_t, 32>;

template <int Radius>
struct BlurSegment {
  std::array<std::uint16_t, Radius + 1> weights{};  ///< By distance from the centre.
  int channels;

  /// The taps are symmetric, so each pair of neighbours shares a multiplication.
  template <class At>
  [[nodiscard]] HWY_INLINE auto weighted_sum(const At& at) const {
    auto sum = hn::Mul(at(0), hn::Set(Words(), weights[0]));
#pragma GCC unroll 16
    for (int i = 1; i <= Radius; ++i) {
      sum = hn::Add(sum, hn::Mul(hn::Add(at(-i), at(i)), hn::Set(Words(), weights[i])));
    }
    return sum;
  }

  void operator()(const WindowRows<Radius> rows, std::uint8_t* HWY_RESTRICT out, int count) const {
    const Words words;
    const hn::Rebind<std::uint8_t, Words> bytes;
    const int lanes = static_cast<int>(hn::Lanes(words));
    alignas(64) Padded<std::uint16_t> high_storage;
    alignas(64) Padded<std::uint16_t> low_storage;
    std::uint16_t* high = high_storage.data() + segment_margin;
    std::uint16_t* low = low_storage.data() + segment_margin;

    const int reach = round_up(Radius * channels, lanes);
    for (int x = -reach; x < count + reach; x += lanes) {
      const auto down = weighted_sum(
          [&](int dy) HWY_ATTR { return hn::PromoteTo(words, hn::Load(bytes, rows[Radius + dy] + x)); });
      hn::Store(hn::ShiftRight<8>(down), words, high + x);
      hn::Store(hn::And(down, hn::Set(words, 255)), words, low + x);
    }
    for (int x = 0; x < count; x += lanes) {
      const auto highs =
          weighted_sum([&](int dx) HWY_ATTR { return hn::LoadU(words, high + (x + dx * channels)); });
      const auto lows =
          weighted_sum([&](int dx) HWY_ATTR { return hn::LoadU(words, low + (x + dx * channels)); });
      const auto rounded = hn::Add(hn::Add(highs, hn::ShiftRight<8>(lows)), hn::Set(words, 128));
      hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRight<8>(rounded)), bytes, out + x);
    }
  }
};

/// A narrower window runs with zeros at both ends.
template <int Radius>
void blur_within(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const BlurTaps& taps) {
  BlurSegment<Radius> segment{.channels = shape.channels};
  for (int i = 0; i <= taps.window / 2; ++i) segment.weights[i] = taps.weight[taps.window / 2 + i];
  for_each_segment<Radius, Border::reflect_101>(in, out, shape, segment);
}

void blur_image(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const BlurTaps& taps) {
  if (taps.window <= 3) return blur_within<1>(in, out, shape, taps);
  if (taps.window <= 5) return blur_within<2>(in, out, shape, taps);
  if (taps.window <= 9) return blur_within<4>(in, out, shape, taps);
  if (taps.window <= 15) return blur_within<7>(in, out, shape, taps);
  if (taps.window <= 23) return blur_within<11>(in, out, shape, taps);
  blur_within<15>(in, out, shape, taps);
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(blur_image);

void blur_tuned(std::span<const std::uint8_t> in, std::span<std::uint8_t> out, ImageShape shape,
                const BlurTaps& taps) {
  HWY_DYNAMIC_DISPATCH(blur_image)(in.data(), out.data(), shape, taps);
}

}  // namespace photofinish::cpu
#endif
