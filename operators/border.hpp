// What a window sees past the edge of an image.
#pragma once

#include <cstdint>

#include "operators/shapes.hpp"

namespace photofinish {

enum class Border : std::uint8_t {
  reflect_101,  ///< c b | a b c
  replicate,    ///< a a | a b c
};

/// The position in [0, length) that stands in for `position`, which may lie any distance outside.
template <Border Rule>
HOST_DEVICE int inside(int position, int length) {
  if constexpr (Rule == Border::reflect_101) {
    while (length > 1 && (position < 0 || position >= length))
      position = position < 0 ? -position : 2 * (length - 1) - position;
  }
  if (position < 0) return 0;
  return position < length ? position : length - 1;
}

/// The same with no loop, for a position that is at most two outside, or less than `length`.
template <Border Rule>
HOST_DEVICE int just_inside(int position, int length) {
  if constexpr (Rule == Border::reflect_101) {
    if (position < 0) position = -position;
    if (position >= length) position = 2 * (length - 1) - position;
    if (position < 0) position = -position;
  }
  return inside<Border::replicate>(position, length);
}

/// The same for a sample of a row: the pixel moves and the channel stays.
template <Border Rule>
HOST_DEVICE int sample_inside(int sample, int width, int channels) {
  if (sample >= 0 && sample < width * channels) return sample;
  const int channel = (sample % channels + channels) % channels;
  return inside<Rule>((sample - channel) / channels, width) * channels + channel;
}

}  // namespace photofinish
