// Tuned operators on one segment, so that a pipeline can chain them while it is in the L1 cache.
#pragma once

#include "cpu/image/segments.hpp"
#include "operators/blur.hpp"

namespace photofinish::cpu {

void gray_run(const std::uint8_t* in, std::uint8_t* out, int pixels);

/// `count` is a multiple of half a segment_unit.
void blur_segment(WindowRows rows, std::uint8_t* out, int count, int channels, const BlurTaps& taps);
void sobel_segment(WindowRows rows, std::uint8_t* out, int count, int channels);

}  // namespace photofinish::cpu
