// OpenCV's 8-bit Gaussian blur: two passes of integer taps that sum to 256, rounded once, at the end.
#pragma once

#include <cstdint>

#include "operators/window.hpp"

namespace photofinish {

inline constexpr int max_blur_window = 31;

/// Symmetric weights, of which the first `window` count.
struct BlurTaps {
  int window;
  std::uint16_t weight[max_blur_window];  // NOLINT(*-avoid-c-arrays): device code cannot index a std::array
};

template <int Size>
struct BlurAcross {
  using In = std::uint8_t;
  using Out = std::uint16_t;
  static constexpr int radius_x = Size / 2;
  static constexpr int radius_y = 0;
  static constexpr Border border = Border::reflect_101;
  BlurTaps taps;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    unsigned sum = 0;
    for (int i = 0; i < Size; ++i) sum += taps.weight[i] * at(i - radius_x, 0);
    return static_cast<Out>(sum);
  }
};

template <int Size>
struct BlurDown {
  using In = std::uint16_t;
  using Out = std::uint8_t;
  static constexpr int radius_x = 0;
  static constexpr int radius_y = Size / 2;
  static constexpr Border border = Border::reflect_101;
  BlurTaps taps;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    unsigned sum = 32768;
    for (int i = 0; i < Size; ++i) sum += taps.weight[i] * at(0, i - radius_y);
    return static_cast<Out>(sum >> 16);
  }
};

/// Hands both passes, in order, to `apply(operator, in, out)`. `between` holds one value for each sample.
template <class Apply>
void blur_passes(const std::uint8_t* in, std::uint16_t* between, std::uint8_t* out, const BlurTaps& taps,
                 const Apply& apply) {
  with_constant<3, max_blur_window, 2>(taps.window, [&](auto size) {
    apply(BlurAcross<size()>{taps}, in, between);
    apply(BlurDown<size()>{taps}, between, out);
  });
}

}  // namespace photofinish
