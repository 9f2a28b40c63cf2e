// The strength of an edge: |gx| + |gy| of the 3×3 Sobel gradients, saturated.
#pragma once

#include "operators/samples.hpp"
#include "operators/window.hpp"

namespace photofinish {

template <class T>
struct Sobel : Reach<1, 1> {
  using In = T;
  using Out = T;
  static constexpr Border border = Border::reflect_101;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    const auto gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const auto gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const auto strength = (gx < 0 ? -gx : gx) + (gy < 0 ? -gy : gy);
    return static_cast<Out>(is_float<T> || strength < brightest<T> ? strength : brightest<T>);
  }
};

}  // namespace photofinish
