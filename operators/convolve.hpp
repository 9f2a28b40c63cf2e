// cv::filter2D on 8 bits: a correlation in float, rounded half to even and saturated.
#pragma once

#include <cstdint>

#include "operators/window.hpp"

namespace photofinish {

inline constexpr int max_convolve_window = 15;

/// Weights by row and column, of which the first `window` of each count.
struct ConvolveTaps {
  int window;
  // NOLINTNEXTLINE(*-avoid-c-arrays): device code cannot index a std::array
  float weight[max_convolve_window][max_convolve_window];
};

/// Floats from 2^23 up are whole numbers, so the addition rounds, and leaves the sample in the lowest byte.
HOST_DEVICE float round_to_sample_bits(float value) {
  const float positive = value > 0 ? value : 0;
  return (positive < 255 ? positive : 255) + 0x1p23F;
}

template <int Size>
struct Convolve {
  using In = std::uint8_t;
  using Out = std::uint8_t;
  static constexpr int radius_x = Size / 2;
  static constexpr int radius_y = Size / 2;
  static constexpr Border border = Border::reflect_101;
  ConvolveTaps taps;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    float sum = 0;
    for (int y = 0; y < Size; ++y) {
      for (int x = 0; x < Size; ++x) sum += taps.weight[y][x] * at(x - radius_x, y - radius_y);
    }
    return static_cast<Out>(static_cast<int>(round_to_sample_bits(sum)));
  }
};

}  // namespace photofinish
