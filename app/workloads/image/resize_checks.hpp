// How closely a resize can be held to OpenCV's.
#pragma once

#include "app/workloads/image/image_case.hpp"

namespace photofinish {

/// In floats, OpenCV finds its place in a row as a float, which is coarse far along it.
inline double resize_coarseness(ImageShape in) { return 4e-4 + 3e-6 * std::max(in.width, in.height); }

/// NPP blends with nothing at the edges of the input, which an enlarged output shows for several pixels.
inline int npp_border(const Resize& resize) {
  return static_cast<int>(std::ceil(1 / std::min(resize.across.step, resize.down.step)));
}

/// NPP finds its place as coarsely, which 8 bits hide.
inline void check_npp_resize(Setup& setup, const Images& im, int border) {
  const double units = im.shape.depth == Depth::f32 ? 2e4 : 65535 / 5.0;
  check_loosely(setup, im.out_shape,
                im.shape.depth == Depth::u8 ? 2 : static_cast<int>(2 + units * resize_coarseness(im.shape)),
                border);
}

}  // namespace photofinish
