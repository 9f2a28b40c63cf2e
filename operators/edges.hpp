// The pipeline gray → blur → sobel.
#pragma once

#include "operators/blur.hpp"

namespace photofinish {

/// OpenCV's taps for a window of 5.
inline constexpr BlurTaps edges_taps{
    5, {16, 64, 96, 64, 16}, {4096, 16384, 24576, 16384, 4096}, {0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F}};

/// The blur is symmetric, so blurring a mirrored border gives the mirror of the blur. A fused variant
/// therefore needs one border only, of this width, around the grey image.
inline constexpr int edges_radius = 3;

}  // namespace photofinish
