// Erosion and dilation: the least or the greatest sample of a square, as cv::erode and cv::dilate.
#pragma once

#include "operators/samples.hpp"
#include "operators/window.hpp"

namespace photofinish {

inline constexpr int max_morphology_window = 51;

struct Morphology {
  int window;
  bool dilates;
};

/// Of a row or a column. The extreme of a square is that of its rows' extremes.
template <class T>
struct Extreme : AnyReach {
  using In = T;
  using Out = T;
  static constexpr Border border = Border::replicate;
  bool greatest;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    T best = at(0, 0);
    const auto take = [&](T value) {
      const bool is_better = greatest ? value > best : value < best;
      best = is_better ? value : best;
    };
    for (int dx = 1; dx <= radius_x; ++dx) take(at(-dx, 0)), take(at(dx, 0));
    for (int dy = 1; dy <= radius_y; ++dy) take(at(0, -dy)), take(at(0, dy));
    return best;
  }
};

/// Hands both passes, in order, to `apply(operator, in, out)`. `between` is as large as the image.
template <class Apply>
void morphology_passes(const std::uint8_t* in, std::uint8_t* between, std::uint8_t* out, ImageShape shape,
                       Morphology morphology, const Apply& apply) {
  with_sample(shape, [&]<class T>(T) {
    apply(Extreme<T>{{morphology.window / 2, 0}, morphology.dilates}, in, between);
    apply(Extreme<T>{{0, morphology.window / 2}, morphology.dilates}, between, out);
  });
}

}  // namespace photofinish
