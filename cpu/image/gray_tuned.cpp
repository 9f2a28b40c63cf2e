// Colour to grey, with the even pixels and the odd ones in lanes of twice their width. At 8 bits the sum
// would need 23, so each weight, doubled, is split into a high and a low byte. That gives two sums that fit
// 16 bits, and twice as many lanes to a vector as 32-bit arithmetic would.
#include <array>

#include "cpu/image/image.hpp"
#include "cpu/image/stages.hpp"
#include "operators/gray.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/gray_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void gray_vectors(const T* HWY_RESTRICT in, T* HWY_RESTRICT out, int pixels) {
  std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR  // Its vectors hold no pair.
  constexpr int bits = 8 * sizeof(T);
  const hn::CappedTag<T, 64 / sizeof(T)> samples;
  const hn::RepartitionToWide<decltype(samples)> pairs;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(samples));
  const auto even = [&](auto vector) HWY_ATTR {
    return hn::And(hn::BitCast(pairs, vector), hn::Set(pairs, brightest<T>));
  };
  const auto odd = [&](auto vector) HWY_ATTR { return hn::ShiftRight<bits>(hn::BitCast(pairs, vector)); };
  // GCC would multiply by a constant with a long row of shifts and additions.
  const volatile unsigned twice = 2;
  const std::array doubled{twice * gray_blue, twice * gray_green, twice * gray_red};
  // The result is in the high half of each lane.
  const auto weigh = [&](auto blue, auto green, auto red) HWY_ATTR {
    const auto sum = [&](int shift) HWY_ATTR {
      const auto part = [&](int colour)
                            HWY_ATTR { return hn::Set(pairs, (doubled[colour] >> shift) & brightest<T>); };
      return hn::Add(hn::Add(hn::Mul(blue, part(0)), hn::Mul(green, part(1))), hn::Mul(red, part(2)));
    };
    const auto whole = bits == 16 ? sum(0) : hn::Add(sum(8), hn::ShiftRight<8>(sum(0)));
    return hn::Add(whole, hn::Set(pairs, 1 << (bits - 1)));
  };
  constexpr std::ptrdiff_t ahead = 1024;  // Pixels. The hardware's prefetcher stops at the end of each page.
  for (; x + lanes <= pixels; x += lanes) {
    if (x + ahead + lanes <= pixels) {
      for (std::ptrdiff_t i = 0; i < 3 * lanes; i += 64 / sizeof(T))
        __builtin_prefetch(in + 3 * (x + ahead) + i, 0, 2);
      __builtin_prefetch(out + x + ahead, 0, 2);
    }
    auto blue = hn::Zero(samples);
    auto green = blue;
    auto red = blue;
    hn::LoadInterleaved3(samples, in + 3 * x, blue, green, red);
    const auto evens = hn::ShiftRight<bits>(weigh(even(blue), even(green), even(red)));
    const auto odds = hn::AndNot(hn::Set(pairs, brightest<T>), weigh(odd(blue), odd(green), odd(red)));
    hn::StoreU(hn::BitCast(samples, hn::Or(evens, odds)), samples, out + x);
  }
#endif
  for (; x < pixels; ++x) out[x] = gray_of(in + 3 * x);
}

void gray_8(const std::uint8_t* in, std::uint8_t* out, int pixels) { gray_vectors(in, out, pixels); }
void gray_16(const std::uint8_t* in, std::uint8_t* out, int pixels) {
  gray_vectors(samples_of<std::uint16_t>(in), samples_of<std::uint16_t>(out), pixels);
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(gray_8);
HWY_EXPORT(gray_16);

void gray_run(const std::uint8_t* in, std::uint8_t* out, int pixels) {
  HWY_DYNAMIC_DISPATCH(gray_8)(in, out, pixels);
}

void gray_tuned(Input in, Output out, ImageShape shape) {
  if (shape.depth == Depth::f32) return pixels_tuned(deep_gray(shape), in, out, shape.with_channels(3));
  for_each_run(shape.width * shape.height, [&](Range run) {
    const std::ptrdiff_t first = row_start(run.begin, shape.sample_bytes());
    if (shape.depth == Depth::u8) return gray_run(&in[3 * first], &out[first], run.size());
    HWY_DYNAMIC_DISPATCH(gray_16)(&in[3 * first], &out[first], run.size());
  });
}

}  // namespace photofinish::cpu
#endif
