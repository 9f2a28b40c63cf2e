// The pixel operators in the widest vectors that the CPU has.
#include "cpu/image/pixel_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/pixels_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

template <class Operator>
HWY_NOINLINE void apply_in_vectors(const Operator& op, Input in, Output out, ImageShape shape, Range rows) {
  const int length = shape.row_samples() / Operator::inputs;
  apply_to_pixels(op, in, out, row_start(shape.height, length), row_start(rows.begin, length),
                  row_start(rows.size(), length));
}

void pixels_band(const PixelOperator& op, Input in, Output out, ImageShape shape, Range rows) {
  std::visit([&](const auto& each) { apply_in_vectors(each, in, out, shape, rows); }, op);
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(pixels_band);

void pixels_tuned(const PixelOperator& op, Input in, Output out, ImageShape shape) {
  for_each_band(shape.height, std::max(in.size(), out.size()),
                [&](Range rows) { HWY_DYNAMIC_DISPATCH(pixels_band)(op, in, out, shape, rows); });
}

}  // namespace photofinish::cpu
#endif
