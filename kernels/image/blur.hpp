// Gaussian blur of an 8-bit image, equal to OpenCV's. `between` holds one value for each sample.
#pragma once

#include <cstdint>

#include "kernels/launch.hpp"
#include "operators/blur.hpp"

namespace photofinish::kernels {

void blur_naive(const std::uint8_t* in, std::uint16_t* between, std::uint8_t* out, ImageShape shape,
                const BlurTaps& taps, Block block, Stream stream);
void blur_tiled(const std::uint8_t* in, std::uint16_t* between, std::uint8_t* out, ImageShape shape,
                const BlurTaps& taps, Block block, Stream stream);
void blur_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const BlurTaps& taps,
                Stream stream);

}  // namespace photofinish::kernels
