// Tuned operators on one segment, so that a pipeline can chain them while it is in the L1 cache.
#pragma once

#include "cpu/image/segments.hpp"
#include "operators/blur.hpp"
#include "operators/pixel.hpp"

namespace photofinish::cpu {

/// `chroma` begins with the pair of the first two pixels.
void nv12_run(const std::uint8_t* luma, const std::uint8_t* chroma, std::uint8_t* out, int pixels);
void rgb_run(const std::uint8_t* in, std::uint8_t* out, ImageShape row);
/// Planes of the output lie `plane_pixels` apart.
void pixels_run(const PixelOperator& op, const std::uint8_t* in, std::uint8_t* out, ImageShape row,
                std::ptrdiff_t plane_pixels);
void gray_run(const std::uint8_t* in, std::uint8_t* out, int pixels);

/// `count` is a multiple of half a segment_unit.
void blur_segment(WindowRows rows, std::uint8_t* out, int count, int channels, const BlurTaps& taps);
void sobel_segment(WindowRows rows, std::uint8_t* out, int count, int channels);

}  // namespace photofinish::cpu
