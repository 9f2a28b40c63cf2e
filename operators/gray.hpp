// OpenCV's 8-bit conversion from colour to grey: a weighted sum in 15-bit fixed point.
#pragma once

#include <cstdint>

#include "operators/shapes.hpp"

namespace photofinish {

inline constexpr unsigned gray_blue = 3735;
inline constexpr unsigned gray_green = 19235;
inline constexpr unsigned gray_red = 9798;

HOST_DEVICE std::uint8_t gray_of(const std::uint8_t* bgr) {
  return (gray_blue * bgr[0] + gray_green * bgr[1] + gray_red * bgr[2] + 16384) >> 15;
}

}  // namespace photofinish
