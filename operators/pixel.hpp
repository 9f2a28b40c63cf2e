// A pixel operator needs no neighbours. It states the arithmetic of one output, once, for host and device:
//
//   struct Operator {
//     using In = ...;  using Out = ...;
//     static constexpr int inputs = ..., planes = ...;   // The samples that it reads, and the images that it
//     writes. Out operator()(const In* pixel, int plane) const;
//   };
//
// cpu/image/pixels_*.cpp and kernels/image/pixels.cu run it.
#pragma once

#include <variant>

#include "operators/gray.hpp"
#include "operators/numbers.hpp"
#include "operators/samples.hpp"

namespace photofinish {

/// As cv::threshold with THRESH_BINARY. Each sample stands for itself, whatever its channel.
template <class T>
struct Threshold {
  using In = T;
  using Out = T;
  static constexpr int inputs = 1;
  static constexpr int planes = 1;
  T level;

  HOST_DEVICE Out operator()(const In* sample, int /*plane*/) const {
    return *sample > level ? brightest<T> : T{0};
  }
};

/// (x − mean) / std for each channel, as x · scale + shift.
struct Normalization {
  float scale[3];  // NOLINT(*-avoid-c-arrays): device code cannot index a std::array
  float shift[3];  // NOLINT(*-avoid-c-arrays)
};

template <class T, int Channels, class Number = float>
struct Normalize : Normalization {
  using In = T;
  using Out = Number;
  static constexpr int inputs = Channels;
  static constexpr int planes = Channels;

  HOST_DEVICE Out operator()(const In* pixel, int plane) const {
    return Out(static_cast<float>(pixel[plane]) * scale[plane] + shift[plane]);
  }
};

template <class T>
struct Gray {
  using In = T;
  using Out = T;
  static constexpr int inputs = 3;
  static constexpr int planes = 1;

  HOST_DEVICE Out operator()(const In* pixel, int /*plane*/) const { return gray_of(pixel); }
};

template <class... T>
using PixelOperatorFor =
    std::variant<Threshold<T>..., Normalize<T, 1>..., Normalize<T, 3>..., Normalize<T, 1, Half>...,
                 Normalize<T, 3, Half>..., Gray<std::uint16_t>, Gray<float>>;
/// Gray at 8 bits has kernels of its own.
using PixelOperator = PixelOperatorFor<std::uint8_t, std::uint16_t, float>;

inline PixelOperator normalizer(ImageShape shape, const Normalization& by, bool to_halves) {
  return with_sample(shape, [&]<class T>(T) -> PixelOperator {
    if (to_halves)
      return shape.channels == 1 ? PixelOperator(Normalize<T, 1, Half>{by}) : Normalize<T, 3, Half>{by};
    return shape.channels == 1 ? PixelOperator(Normalize<T, 1>{by}) : Normalize<T, 3>{by};
  });
}

inline PixelOperator deep_gray(ImageShape shape) {
  return with_deep_sample(shape, []<class T>(T) -> PixelOperator { return Gray<T>(); });
}

}  // namespace photofinish
