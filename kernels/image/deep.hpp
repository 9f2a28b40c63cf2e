// What the tuned operators hand on: samples of more than 8 bits, wide windows, and rows that are not aligned.
#pragma once

#include "kernels/image/image.hpp"

namespace photofinish::kernels {

void blur_deep(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const BlurTaps& taps,
               Stream stream);
void box_deep(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window, Stream stream);
void convolve_deep(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                   Stream stream);
void sobel_deep(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Stream stream);
void median_deep(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window, Stream stream);
void median_counted(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window, Stream stream);
bool suits_flat_median(ImageShape shape);
void median_flat(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Stream stream);
bool suits_morphology_strips(ImageShape shape, int window);
void morphology_strips(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Morphology morphology,
                       Stream stream);
void morphology_wide(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Morphology morphology,
                     Stream stream);

}  // namespace photofinish::kernels
