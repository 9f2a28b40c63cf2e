// Runs of pixels from NV12 to blue, green and red, and from that order to the other.
#include "cpu/image/stages.hpp"
#include "operators/nv12.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/colours_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A lane takes two neighbouring pixels, which share their chroma.
void nv12_vectors(const std::uint8_t* luma, const std::uint8_t* chroma, std::uint8_t* HWY_RESTRICT out,
                  int pixels) {
  std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR  // Its vectors hold no pair.
  const hn::CappedTag<std::int32_t, 16> sums;
  const hn::Rebind<std::uint16_t, decltype(sums)> pairs;
  const hn::Repartition<std::uint8_t, decltype(pairs)> bytes;
  const auto all = [&](int value) HWY_ATTR { return hn::Set(sums, value); };
  const auto widened = [&](auto some) HWY_ATTR { return hn::PromoteTo(sums, hn::BitCast(pairs, some)); };
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(bytes));
  // GCC would multiply by a constant with a long row of shifts and additions.
  const volatile int one = 1;
  const std::array weights{one * nv12_luma, one * nv12_blue_u, one * nv12_green_u, one * nv12_green_v,
                           one * nv12_red_v};
  for (; x + lanes <= pixels; x += lanes) {
    const auto ys = widened(hn::SaturatedSub(hn::LoadU(bytes, luma + x), hn::Set(bytes, nv12_black)));
    const auto uv = widened(hn::LoadU(bytes, chroma + x));
    const auto scaled = [&](auto y) HWY_ATTR {
      return hn::Add(hn::Mul(y, all(weights[0])), all(1 << (nv12_bits - 1)));
    };
    const auto even = scaled(hn::And(ys, all(255)));
    const auto odd = scaled(hn::ShiftRight<8>(ys));
    const auto u = hn::Sub(hn::And(uv, all(255)), all(128));
    const auto v = hn::Sub(hn::ShiftRight<8>(uv), all(128));
    const auto channel = [&](auto tint) HWY_ATTR {
      const auto level = [&](auto y) HWY_ATTR {
        return hn::Min(hn::Max(hn::ShiftRight<nv12_bits>(hn::Add(y, tint)), all(0)), all(255));
      };
      return hn::BitCast(bytes, hn::DemoteTo(pairs, hn::Or(level(even), hn::ShiftLeft<8>(level(odd)))));
    };
    hn::StoreInterleaved3(channel(hn::Mul(u, all(weights[1]))),
                          channel(hn::Add(hn::Mul(u, all(weights[2])), hn::Mul(v, all(weights[3])))),
                          channel(hn::Mul(v, all(weights[4]))), bytes, out + 3 * x);
  }
#endif
  for (; x < pixels; ++x) nv12_to_bgr(luma[x], chroma[x & ~1], chroma[x | 1], out + 3 * x);
}

template <class T>
void swap_vectors(const T* in, T* HWY_RESTRICT out, int pixels) {
  const hn::CappedTag<T, 64 / sizeof(T)> samples;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(samples));
  std::ptrdiff_t x = 0;
  for (; x + lanes <= pixels; x += lanes) {
    auto first = hn::Zero(samples);
    auto second = first;
    auto third = first;
    hn::LoadInterleaved3(samples, in + 3 * x, first, second, third);
    hn::StoreInterleaved3(third, second, first, samples, out + 3 * x);
  }
  for (; x < pixels; ++x) std::reverse_copy(in + 3 * x, in + 3 * x + 3, out + 3 * x);
}

void rgb_vectors(const std::uint8_t* in, std::uint8_t* out, ImageShape row) {
  with_sample(row, [&]<class T>(T) { swap_vectors(samples_of<T>(in), samples_of<T>(out), row.width); });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(nv12_vectors);
HWY_EXPORT(rgb_vectors);

void nv12_run(const std::uint8_t* luma, const std::uint8_t* chroma, std::uint8_t* out, int pixels) {
  HWY_DYNAMIC_DISPATCH(nv12_vectors)(luma, chroma, out, pixels);
}

void rgb_run(const std::uint8_t* in, std::uint8_t* out, ImageShape row) {
  HWY_DYNAMIC_DISPATCH(rgb_vectors)(in, out, row);
}

}  // namespace photofinish::cpu
#endif
