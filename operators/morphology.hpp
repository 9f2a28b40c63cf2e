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
    for (int dy = -radius_y; dy <= radius_y; ++dy) {
      for (int dx = -radius_x; dx <= radius_x; ++dx) {
        const T value = at(dx, dy);
        if (greatest ? value > best : value < best) best = value;
      }
    }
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
