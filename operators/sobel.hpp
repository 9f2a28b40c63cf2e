// The strength of an edge: |gx| + |gy| of the 3×3 Sobel gradients, saturated.
#pragma once

#include <cstdint>

#include "operators/window.hpp"

namespace photofinish {

struct Sobel {
  using In = std::uint8_t;
  using Out = std::uint8_t;
  static constexpr int radius_x = 1;
  static constexpr int radius_y = 1;
  static constexpr Border border = Border::reflect_101;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const int strength = (gx < 0 ? -gx : gx) + (gy < 0 ? -gy : gy);
    return static_cast<Out>(strength < 255 ? strength : 255);
  }
};

}  // namespace photofinish
