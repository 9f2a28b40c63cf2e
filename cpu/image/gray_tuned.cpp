// Colour to grey in 16-bit lanes. Each weight, doubled, is split into a high and a low byte, which gives two
// sums that fit 16 bits, and twice as many lanes to a vector as 32-bit arithmetic would.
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

#if HWY_TARGET == HWY_SCALAR  // Its vectors are one byte, which holds no 16-bit lane.
void gray_vectors(const std::uint8_t* in, std::uint8_t* out, int pixels) {
  for (std::ptrdiff_t x = 0; x < pixels; ++x) out[x] = gray_of(in + 3 * x);
}
#else
namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, 64>;
using Words = hn::Repartition<std::uint16_t, Bytes>;

/// The result is in the high byte of each lane.
HWY_INLINE hn::Vec<Words> weigh(hn::Vec<Words> blue, hn::Vec<Words> green, hn::Vec<Words> red) {
  const auto sum = [&](int shift) HWY_ATTR {
    const auto part = [&](unsigned weight) HWY_ATTR { return hn::Set(Words(), (2 * weight >> shift) & 255); };
    return hn::Add(hn::Add(hn::Mul(blue, part(gray_blue)), hn::Mul(green, part(gray_green))),
                   hn::Mul(red, part(gray_red)));
  };
  return hn::Add(hn::Add(sum(8), hn::ShiftRight<8>(sum(0))), hn::Set(Words(), 128));
}

void gray_vectors(const std::uint8_t* HWY_RESTRICT in, std::uint8_t* HWY_RESTRICT out, int pixels) {
  const Bytes bytes;
  const Words words;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(bytes));
  const auto even = [&](auto vector)
                        HWY_ATTR { return hn::And(hn::BitCast(words, vector), hn::Set(words, 255)); };
  const auto odd = [&](auto vector) HWY_ATTR { return hn::ShiftRight<8>(hn::BitCast(words, vector)); };
  constexpr std::ptrdiff_t ahead = 1024;  // Pixels. The hardware's prefetcher stops at the end of each page.
  std::ptrdiff_t x = 0;
  for (; x + lanes <= pixels; x += lanes) {
    if (x + ahead + lanes <= pixels) {
      prefetch(in + 3 * (x + ahead), static_cast<int>(3 * lanes));
      prefetch(out + x + ahead, 1);
    }
    auto blue = hn::Zero(bytes);
    auto green = blue;
    auto red = blue;
    hn::LoadInterleaved3(bytes, in + 3 * x, blue, green, red);
    const auto evens = hn::ShiftRight<8>(weigh(even(blue), even(green), even(red)));
    const auto odds = hn::And(weigh(odd(blue), odd(green), odd(red)), hn::Set(words, 0xff00));
    hn::StoreU(hn::BitCast(bytes, hn::Or(evens, odds)), bytes, out + x);
  }
  for (; x < pixels; ++x) out[x] = gray_of(in + 3 * x);
}
#endif

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(gray_vectors);

void gray_run(const std::uint8_t* in, std::uint8_t* out, int pixels) {
  HWY_DYNAMIC_DISPATCH(gray_vectors)(in, out, pixels);
}

void gray_tuned(Input in, Output out, ImageShape shape) {
  if (shape.depth != Depth::u8) return pixels_tuned(deep_gray(shape), in, out, in_colour(shape));
  for_each_run(shape.width * shape.height, [&](Range run) {
    gray_run(in.data() + row_start(run.begin, 3), out.data() + run.begin, run.size());
  });
}

}  // namespace photofinish::cpu
#endif
