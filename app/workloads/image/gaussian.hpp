#pragma once

#include "operators/blur.hpp"

namespace photofinish {

/// OpenCV's Gaussian taps, for each depth. A sigma of 0 or less means the one that suits the window.
BlurTaps gaussian_taps(int window, double sigma);

}  // namespace photofinish
