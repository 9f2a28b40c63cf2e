// cv::equalizeHist: count the levels, make a table that spreads them evenly, and look each pixel up.
#pragma once

#include <cmath>
#include <cstdint>

#include "operators/shapes.hpp"

namespace photofinish {

inline constexpr int levels = 256;

/// What a level becomes, if `up_to` pixels have it or a lower one and `darkest` have the lowest that occurs.
HOST_DEVICE std::uint8_t equalized(int level, unsigned up_to, unsigned darkest, unsigned pixels) {
  if (darkest == pixels) return level;
  if (up_to <= darkest) return 0;
  const float scale = 255.F / static_cast<float>(pixels - darkest);
  return static_cast<std::uint8_t>(rintf(static_cast<float>(up_to - darkest) * scale));
}

}  // namespace photofinish
