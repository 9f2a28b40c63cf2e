// OpenCV's INTER_LINEAR_EXACT: bilinear, with weights in 256ths, rounded once, at the end.
#pragma once

#include <cmath>
#include <cstdint>

#include "operators/shapes.hpp"

namespace photofinish {

/// The two neighbours between which an output lies, along one axis.
struct Blend {
  int first;
  int second;
  int weight;  ///< Of the second, from 0 to 256.
};

struct ResizeAxis {
  int length;  ///< Of the input.
  double step;

  ResizeAxis(int from, int to) : length(from), step(1 / (static_cast<double>(to) / from)) {}

  [[nodiscard]] HOST_DEVICE Blend at(int output) const {
    // OpenCV rounds the product. Fused with the subtraction, it would now and then give another weight.
#ifdef __CUDA_ARCH__
    const double centre = __dmul_rn(step, output + 0.5);
#else
    const volatile double centre = step * (output + 0.5);
#endif
    const double position = centre - 0.5;
    if (position < 0) return {0, 0, 0};
    const int first = static_cast<int>(position);
    if (first >= length - 1) return {length - 1, length - 1, 0};
    return {first, first + 1, static_cast<int>(rint((position - first) * 256))};
  }
};

HOST_DEVICE int mix(int first, int second, int weight) { return first * 256 + (second - first) * weight; }

struct Resize {
  ImageShape in;
  ImageShape out;
  ResizeAxis across{in.width, out.width};
  ResizeAxis down{in.height, out.height};

  /// For a sample of an output row, in samples of an input row.
  [[nodiscard]] HOST_DEVICE Blend columns(int sample) const {
    const int pixel = in.channels == 1 ? sample : sample / 3;
    const int channel = sample - pixel * in.channels;
    const Blend pixels = across.at(pixel);
    return {pixels.first * in.channels + channel, pixels.second * in.channels + channel, pixels.weight};
  }
};

HOST_DEVICE std::uint8_t interpolate(const std::uint8_t* upper, const std::uint8_t* lower, Blend columns,
                                     int lower_weight) {
  const int above = mix(upper[columns.first], upper[columns.second], columns.weight);
  const int below = mix(lower[columns.first], lower[columns.second], columns.weight);
  return (mix(above, below, lower_weight) + 32768) >> 16;
}

}  // namespace photofinish
