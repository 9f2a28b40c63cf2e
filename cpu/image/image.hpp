// The image operators, each equal to OpenCV's. Images are bytes, and their shape says of which depth.
// Each function takes one frame.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/threads.hpp"
#include "operators/blur.hpp"
#include "operators/box.hpp"
#include "operators/convolve.hpp"
#include "operators/fused.hpp"
#include "operators/morphology.hpp"
#include "operators/pixel.hpp"
#include "operators/resize.hpp"

namespace photofinish::cpu {

using Input = std::span<const std::uint8_t>;
using Output = std::span<std::uint8_t>;

/// `shape` is that of the input.
void pixels_plain(const PixelOperator& op, Input in, Output out, ImageShape shape, Threads threads);
void pixels_tuned(const PixelOperator& op, Input in, Output out, ImageShape shape);

/// `between` is as large as the image.
void morphology_plain(Input in, Output between, Output out, ImageShape shape, Morphology morphology,
                      Threads threads);
void morphology_tuned(Input in, Output out, ImageShape shape, Morphology morphology);

/// `shape` is that of the output.
void gray_plain(Input in, Output out, ImageShape shape, Threads threads);
void gray_tuned(Input in, Output out, ImageShape shape);

/// `between` holds blur_between_bytes() for each sample.
void blur_plain(Input in, Output between, Output out, ImageShape shape, const BlurTaps& taps,
                Threads threads);
void blur_tuned(Input in, Output out, ImageShape shape, const BlurTaps& taps);

/// `between` is as for the blur.
void box_plain(Input in, Output between, Output out, ImageShape shape, int window, Threads threads);
void box_tuned(Input in, Output out, ImageShape shape, int window);

void convolve_plain(Input in, Output out, ImageShape shape, const ConvolveTaps& taps, Threads threads);
void convolve_tuned(Input in, Output out, ImageShape shape, const ConvolveTaps& taps);

void sobel_plain(Input in, Output out, ImageShape shape, Threads threads);
void sobel_tuned(Input in, Output out, ImageShape shape);

void median_plain(Input in, Output out, ImageShape shape, int window, Threads threads);
void median_tuned(Input in, Output out, ImageShape shape, int window);

void equalize_plain(Input in, Output out, ImageShape shape, Threads threads);
void equalize_tuned(Input in, Output out, ImageShape shape);

void resize_plain(Input in, Output out, const Resize& resize, Threads threads);
/// For a resize alone, with the scratch memory of fused_tuned().
void resize_tuned(Input in, Output out, const FusedStages& resize, std::span<std::byte> scratch);

void fused_plain(Input in, Output out, const FusedStages& stages, Threads threads);
/// `scratch` holds fused_tuned_scratch() bytes.
void fused_tuned(Input in, Output out, const FusedStages& stages, std::span<std::byte> scratch);
std::size_t fused_tuned_scratch(const FusedStages& stages);

/// Gray, blur and sobel in one pass, at 8 bits. `shape` is that of the output.
void edges_tuned(Input in, Output out, ImageShape shape);

}  // namespace photofinish::cpu
