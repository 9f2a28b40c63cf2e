// OpenCV's INTER_LINEAR_EXACT: bilinear, with weights in 256ths, or for deeper samples in 65,536ths. It
// rounds once, at the end.
#pragma once

#include <cmath>
#include <cstdint>

#include "operators/samples.hpp"

namespace photofinish {

/// The two neighbours between which an output lies, along one axis.
struct Blend {
  int first;
  int second;
  int weight;  ///< Of the second, from 0 to its axis's `one`.
};

struct ResizeAxis {
  int length;  ///< Of the input.
  int one;     ///< The weight of a whole sample.
  double step;

  ResizeAxis() = default;
  ResizeAxis(int from, int to, Depth depth)
      : length(from), one(depth == Depth::u8 ? 256 : 65536), step(1 / (static_cast<double>(to) / from)) {}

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
    return {first, first + 1, static_cast<int>(rint((position - first) * one))};
  }
};

HOST_DEVICE int mix(int first, int second, int weight) { return first * 256 + (second - first) * weight; }

/// The first blend of two samples, which loses nothing.
template <class T, class Held>
HOST_DEVICE auto blend(Held first, Held second, int weight) {
  if constexpr (is_float<T>) {
    return first + (second - first) * (static_cast<float>(weight) * 0x1p-16F);
  } else if constexpr (sizeof(T) == 2) {
    return first * (65536U - weight) + second * static_cast<unsigned>(weight);
  } else {
    return mix(first, second, weight);
  }
}

/// The second, of two such blends, back to a sample.
template <class T, class Blended>
HOST_DEVICE T blend_again(Blended first, Blended second, int weight) {
  if constexpr (is_float<T>) {
    return blend<T>(first, second, weight);
  } else if constexpr (sizeof(T) == 2) {
    return (std::uint64_t{first} * (65536U - weight) + std::uint64_t{second} * static_cast<unsigned>(weight) +
            (1U << 31)) >>
           32;
  } else {
    return (mix(first, second, weight) + 32768) >> 16;
  }
}

struct Resize {
  ImageShape in;
  ImageShape out;
  ResizeAxis across{in.width, out.width, in.depth};
  ResizeAxis down{in.height, out.height, in.depth};

  /// For a sample of an output row, in samples of an input row.
  [[nodiscard]] HOST_DEVICE Blend columns(int sample) const {
    const int pixel = in.channels == 1 ? sample : sample / 3;
    const int channel = sample - pixel * in.channels;
    const Blend pixels = across.at(pixel);
    return {pixels.first * in.channels + channel, pixels.second * in.channels + channel, pixels.weight};
  }
};

template <class T>
HOST_DEVICE T interpolate(const T* upper, const T* lower, Blend columns, int lower_weight) {
  return blend_again<T>(blend<T>(upper[columns.first], upper[columns.second], columns.weight),
                        blend<T>(lower[columns.first], lower[columns.second], columns.weight), lower_weight);
}

}  // namespace photofinish
