// Sobel and the median for 16-bit and float samples: the plain operators, on segments, in the widest vectors.
#include "cpu/image/deep.hpp"
#include "cpu/image/segments.hpp"
#include "cpu/image/window_loops.hpp"
#include "operators/median.hpp"
#include "operators/sobel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/deep_windows_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

template <class Operator, class T>
HWY_NOINLINE HWY_FLATTEN void apply_to_segment(const T* const* window, T* HWY_RESTRICT out, int count,
                                               int channels) {
  std::array<const T*, Operator::most_rows> rows{};
  std::copy_n(window, rows.size(), rows.begin());
#pragma GCC ivdep
  for (int x = 0; x < count; ++x) out[x] = Operator()(RowsWindow<T>{&rows[Operator::radius_y], x, channels});
}

template <class Operator, class T = Operator::In>
void apply_to_segments(const Operator& /*op*/, Input in, Output out, ImageShape shape) {
  for_each_segment<Operator::border, Copied<T, Operator::radius_y>>(
      in.data(), out.data(), shape, Operator::radius_y, [&](const T* const* rows, T* to, int count) {
        apply_to_segment<Operator>(rows, to, count, shape.channels);
      });
}

void sobel_deep_vectors(Input in, Output out, ImageShape shape) {
  with_deep_sample(shape, [&]<class T>(T) { apply_to_segments(Sobel<T>(), in, out, shape); });
}

void median_deep_vectors(Input in, Output out, ImageShape shape, int window) {
  with_deep_median(shape, window, [&](const auto& op) { apply_to_segments(op, in, out, shape); });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(sobel_deep_vectors);
HWY_EXPORT(median_deep_vectors);

void sobel_deep(Input in, Output out, ImageShape shape) {
  HWY_DYNAMIC_DISPATCH(sobel_deep_vectors)(in, out, shape);
}

void median_deep(Input in, Output out, ImageShape shape, int window) {
  HWY_DYNAMIC_DISPATCH(median_deep_vectors)(in, out, shape, window);
}

}  // namespace photofinish::cpu
#endif
