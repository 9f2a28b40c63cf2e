// OpenCV's conversion from colour to grey: a weighted sum, which for integers is in 15-bit fixed point.
#pragma once

#include <cstdint>

#include "operators/shapes.hpp"

namespace photofinish {

inline constexpr unsigned gray_blue = 3735;
inline constexpr unsigned gray_green = 19235;
inline constexpr unsigned gray_red = 9798;

HOST_DEVICE float gray_of(const float* bgr) { return 0.114F * bgr[0] + 0.587F * bgr[1] + 0.299F * bgr[2]; }

template <class T>
HOST_DEVICE T gray_of(const T* bgr) {
  return (gray_blue * bgr[0] + gray_green * bgr[1] + gray_red * bgr[2] + 16384) >> 15;
}

}  // namespace photofinish
