// The pixel operators in the widest vectors that the CPU has.
#include "cpu/image/pixel_loop.hpp"
#include "cpu/image/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/pixels_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

/// Returns the pixels that it has done. The compiler finds no good way to split bytes into three planes, or
/// to make halves.
template <class Number>
std::ptrdiff_t begin_by_hand([[maybe_unused]] const Normalize<std::uint8_t, 3, Number>& op,
                             [[maybe_unused]] const std::uint8_t* in, [[maybe_unused]] Number* out,
                             [[maybe_unused]] std::ptrdiff_t plane_pixels,
                             [[maybe_unused]] std::ptrdiff_t count) {
  std::ptrdiff_t x = 0;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2  // The others may not round to halves as we do.
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> floats;
  const hn::Full128<std::uint8_t> bytes;
  constexpr int lanes = hn::MaxLanes(floats);
  for (; x + 16 <= count; x += 16) {
    auto first = hn::Zero(bytes);
    auto second = first;
    auto third = first;
    hn::LoadInterleaved3(bytes, in + 3 * x, first, second, third);
    const auto store = [&](auto some, int plane, int offset) HWY_ATTR {
      const auto values =
          hn::MulAdd(hn::ConvertTo(floats, hn::PromoteTo(hn::ScalableTag<std::int32_t>(), some)),
                     hn::Set(floats, op.scale[plane]), hn::Set(floats, op.shift[plane]));
      Number* to = out + plane * plane_pixels + x + offset;
      if constexpr (is_float<Number>) {
        hn::StoreU(values, floats, to);
      } else {
        const hn::Rebind<hwy::float16_t, decltype(floats)> halves;
        hn::StoreU(hn::DemoteTo(halves, values), halves, reinterpret_cast<hwy::float16_t*>(to));
      }
    };
    int plane = 0;
    for (const auto samples : {first, second, third}) {
      if constexpr (lanes == 16) {
        store(samples, plane, 0);
      } else {
        store(hn::LowerHalf(samples), plane, 0);
        store(hn::UpperHalf(hn::Half<decltype(bytes)>(), samples), plane, lanes);
      }
      ++plane;
    }
  }
#endif
  return x;
}

template <class Operator>
HWY_NOINLINE void apply_in_vectors(const Operator& op, const std::uint8_t* in, std::uint8_t* out,
                                   std::ptrdiff_t plane_pixels, std::ptrdiff_t count) {
  std::ptrdiff_t done = 0;
  if constexpr (Operator::planes == 3 && sizeof(typename Operator::In) == 1)
    done = begin_by_hand(op, in, samples_of<typename Operator::Out>(out), plane_pixels, count);
  apply_to_pixels(op, in, out, plane_pixels, done, count - done);
}

void pixels_band(const PixelOperator& op, const std::uint8_t* in, std::uint8_t* out, ImageShape shape,
                 Range rows, std::ptrdiff_t plane_pixels) {
  std::visit(
      [&]<class Operator>(const Operator& each) {
        const int length = shape.row_samples() / Operator::inputs;
        apply_in_vectors(each, in + row_start(rows.begin, shape.row_bytes()),
                         out + row_start(rows.begin, length) * sizeof(typename Operator::Out), plane_pixels,
                         row_start(rows.size(), length));
      },
      op);
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(pixels_band);

void pixels_tuned(const PixelOperator& op, Input in, Output out, ImageShape shape) {
  for_each_band(shape.height, std::max(in.size(), out.size()), [&](Range rows) {
    HWY_DYNAMIC_DISPATCH(pixels_band)(op, in.data(), out.data(), shape, rows,
                                      row_start(shape.height, shape.width));
  });
}

void pixels_run(const PixelOperator& op, const std::uint8_t* in, std::uint8_t* out, ImageShape row,
                std::ptrdiff_t plane_pixels) {
  HWY_DYNAMIC_DISPATCH(pixels_band)(op, in, out, row, {0, 1}, plane_pixels);
}

}  // namespace photofinish::cpu
#endif
