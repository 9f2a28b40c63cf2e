// Resizing to exactly half: each output is the rounded mean of four samples. Two neighbours in a row fill one
// lane of twice their width, so nothing has to be picked.
#include <array>

#include "cpu/image/special.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/halve_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
HWY_NOINLINE void halve_row(const T* upper, const T* lower, T* HWY_RESTRICT out, std::ptrdiff_t pixels,
                            int channels) {
  std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR  // Its vectors hold no pair.
  const hn::CappedTag<T, 32 / sizeof(T)> samples;
  const hn::RepartitionToWide<decltype(samples)> pairs;
  const hn::Rebind<T, decltype(pairs)> means;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(pairs));
  const auto mean = [&](auto above, auto below) HWY_ATTR {
    const auto sum = [&](auto row) HWY_ATTR {
      const auto both = hn::BitCast(pairs, row);
      return hn::Add(hn::And(both, hn::Set(pairs, brightest<T>)), hn::ShiftRight<8 * sizeof(T)>(both));
    };
    const auto rounded = hn::ShiftRight<2>(hn::Add(hn::Add(sum(above), sum(below)), hn::Set(pairs, 2)));
    return hn::DemoteTo(means, hn::BitCast(hn::RebindToSigned<decltype(pairs)>(), rounded));
  };
  for (; channels == 1 && x + lanes <= pixels; x += lanes)
    hn::StoreU(mean(hn::LoadU(samples, upper + 2 * x), hn::LoadU(samples, lower + 2 * x)), means, out + x);
  for (; x + lanes <= pixels; x += lanes) {
    std::array<hn::Vec<decltype(samples)>, 3> above{};
    std::array<hn::Vec<decltype(samples)>, 3> below{};
    hn::LoadInterleaved3(samples, upper + 6 * x, above[0], above[1], above[2]);
    hn::LoadInterleaved3(samples, lower + 6 * x, below[0], below[1], below[2]);
    hn::StoreInterleaved3(mean(above[0], below[0]), mean(above[1], below[1]), mean(above[2], below[2]), means,
                          out + 3 * x);
  }
#endif
  for (std::ptrdiff_t i = x * channels; i < pixels * channels; ++i) {
    const std::ptrdiff_t left = 2 * i - i % channels;
    out[i] = (upper[left] + upper[left + channels] + lower[left] + lower[left + channels] + 2) / 4;
  }
}

void halve_band(Input in, Output out, ImageShape shape, Range band) {
  const auto run = [&]<class T>(T) {
    const int length = shape.row_samples();
    for (int y = band.begin; y < band.end; ++y) {
      const T* upper = samples_of<T>(in.data()) + 4 * row_start(y, length);
      halve_row(upper, upper + row_start(2, length), samples_of<T>(out.data()) + row_start(y, length),
                shape.width, shape.channels);
    }
  };
  shape.depth == Depth::u8 ? run(std::uint8_t{}) : run(std::uint16_t{});
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(halve_band);

void halve(Input in, Output out, ImageShape shape) {
  for_each_band(shape.height, in.size(),
                [&](Range band) { HWY_DYNAMIC_DISPATCH(halve_band)(in, out, shape, band); });
}

}  // namespace photofinish::cpu
#endif
