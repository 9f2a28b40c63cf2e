// cv::filter2D as a correlation in float, which for integers is rounded half to even and saturated.
#pragma once

#include "operators/samples.hpp"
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

template <class T, class Reach>
struct Convolve : Reach {
  using In = T;
  using Out = T;
  static constexpr Border border = Border::reflect_101;
  ConvolveTaps taps;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    const int radius = this->radius_x;
    float sum = 0;
    for (int y = 0; y <= 2 * radius; ++y) {
      for (int x = 0; x <= 2 * radius; ++x) sum += taps.weight[y][x] * at(x - radius, y - radius);
    }
    return saturated<T>(sum);
  }
};

/// Calls `use` with the operator for these taps and this image.
template <class Use>
void with_convolve(ImageShape shape, const ConvolveTaps& taps, const Use& use) {
  const int radius = taps.window / 2;
  if (shape.depth != Depth::u8)
    return with_deep_sample(shape, [&]<class T>(T) { use(Convolve<T, AnyReach>{{radius, radius}, taps}); });
  with_constant<0, max_convolve_window / 2>(radius, [&]<class Radius>(Radius) {
    use(Convolve<std::uint8_t, Reach<Radius::value, Radius::value>>{{}, taps});
  });
}

}  // namespace photofinish
