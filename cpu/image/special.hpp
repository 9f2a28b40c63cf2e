// What the tuned operators hand on: samples of more than 8 bits, and cases that have a quicker way.
#pragma once

#include "cpu/image/image.hpp"

namespace photofinish::cpu {

void blur_deep(Input in, Output out, ImageShape shape, const BlurTaps& taps);
void convolve_deep(Input in, Output out, ImageShape shape, const ConvolveTaps& taps);
void sobel_deep(Input in, Output out, ImageShape shape);
void median_counted(Input in, Output out, ImageShape shape, int window);
/// For whole numbers. `shape` is that of the output.
void halve(Input in, Output out, ImageShape shape);

}  // namespace photofinish::cpu
