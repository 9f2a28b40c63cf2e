// Sobel for 16-bit and float samples: the plain operator, on segments, in the widest vectors.
#include "cpu/image/segments.hpp"
#include "cpu/image/special.hpp"
#include "cpu/image/window_loops.hpp"
#include "operators/sobel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/deep_sobel_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_NOINLINE HWY_FLATTEN void sobel_row(const T* const* window, T* HWY_RESTRICT out, int count,
                                        int channels) {
  const std::array rows{window[0], window[1], window[2]};
#pragma GCC ivdep
  for (int x = 0; x < count; ++x) out[x] = Sobel<T>()(RowsWindow<T>{&rows[1], x, channels});
}

void sobel_deep_vectors(Input in, Output out, ImageShape shape) {
  with_deep_sample(shape, [&]<class T>(T) {
    for_each_segment<Sobel<T>::border, Copied<T, 1>>(
        in.data(), out.data(), shape, 1,
        [&](const T* const* rows, T* to, int count) { sobel_row(rows, to, count, shape.channels); });
  });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(sobel_deep_vectors);

void sobel_deep(Input in, Output out, ImageShape shape) {
  HWY_DYNAMIC_DISPATCH(sobel_deep_vectors)(in, out, shape);
}

}  // namespace photofinish::cpu
#endif
