#pragma once

#include "operators/blur.hpp"

namespace photofinish {

/// The taps that OpenCV blurs 8-bit images with. A sigma of 0 or less means the one that suits the window.
BlurTaps gaussian_taps(int window, double sigma);

}  // namespace photofinish
