// Sobel in 16-bit lanes, in one pass. The two diagonals' differences serve both gradients.
#include "cpu/image/special.hpp"
#include "cpu/image/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/sobel_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void sobel_vectors(WindowRows window, std::uint8_t* HWY_RESTRICT out, int count, int channels) {
  const hn::CappedTag<std::int16_t, 32> words;
  const hn::Rebind<std::uint8_t, decltype(words)> bytes;
  const std::array rows{window[0], window[1], window[2]};
  for (int x = 0; x < count; x += static_cast<int>(hn::Lanes(words))) {
    const auto at = [&](int dx, int dy) HWY_ATTR {
      return hn::PromoteTo(words, hn::LoadU(bytes, rows[1 + dy] + (x + dx * channels)));
    };
    const auto falling = hn::Sub(at(1, 1), at(-1, -1));
    const auto rising = hn::Sub(at(1, -1), at(-1, 1));
    const auto gx = hn::Add(hn::Add(falling, rising), hn::ShiftLeft<1>(hn::Sub(at(1, 0), at(-1, 0))));
    const auto gy = hn::Add(hn::Sub(falling, rising), hn::ShiftLeft<1>(hn::Sub(at(0, 1), at(0, -1))));
    hn::StoreU(hn::DemoteTo(bytes, hn::Add(hn::Abs(gx), hn::Abs(gy))), bytes, out + x);
  }
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(sobel_vectors);

void sobel_segment(WindowRows rows, std::uint8_t* out, int count, int channels) {
  HWY_DYNAMIC_DISPATCH(sobel_vectors)(rows, out, count, channels);
}

void sobel_tuned(Input in, Output out, ImageShape shape) {
  if (shape.depth != Depth::u8) return sobel_deep(in, out, shape);
  for_each_segment<Border::reflect_101>(
      in.data(), out.data(), shape, 1,
      [&](WindowRows rows, std::uint8_t* to, int count) { sobel_segment(rows, to, count, shape.channels); });
}

}  // namespace photofinish::cpu
#endif
