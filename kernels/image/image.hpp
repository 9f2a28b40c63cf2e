// The image operators, each equal to OpenCV's. Images are bytes, and their shape says of which depth.
// They start at multiples of 16 bytes; their rows need not. Each function takes a whole batch at once, and
// its scratch memory is for every frame.
#pragma once

#include <cstdint>

#include "operators/blur.hpp"
#include "operators/box.hpp"
#include "operators/convolve.hpp"
#include "operators/equalize.hpp"
#include "operators/fused.hpp"
#include "operators/morphology.hpp"
#include "operators/pixel.hpp"
#include "operators/resize.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::kernels {

/// The naive and the tiled form of an operator share their arithmetic, and differ in this.
struct PlainLaunch {
  bool tiled;
  Block block;
  Stream stream;
};

/// `shape` is that of the input. There is no tiled form, since no sample is read twice.
void pixels_naive(const PixelOperator& op, const std::uint8_t* in, std::uint8_t* out, ImageShape shape,
                  Block block, Stream stream);
void pixels_tuned(const PixelOperator& op, const std::uint8_t* in, std::uint8_t* out, ImageShape shape,
                  Stream stream);

/// `between` is as large as the image.
void morphology_plain(const std::uint8_t* in, std::uint8_t* between, std::uint8_t* out, ImageShape shape,
                      Morphology morphology, PlainLaunch launch);
void morphology_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Morphology morphology,
                      Stream stream);

/// `shape` is that of the output.
void gray_naive(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Block block, Stream stream);
void gray_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Stream stream);

/// `between` holds blur_between_bytes() for each sample.
void blur_plain(const std::uint8_t* in, std::uint8_t* between, std::uint8_t* out, ImageShape shape,
                const BlurTaps& taps, PlainLaunch launch);
void blur_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const BlurTaps& taps,
                Stream stream);

/// `between` is as for the blur.
void box_plain(const std::uint8_t* in, std::uint8_t* between, std::uint8_t* out, ImageShape shape, int window,
               PlainLaunch launch);
void box_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window, Stream stream);

void convolve_plain(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                    PlainLaunch launch);
void convolve_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                    Stream stream);

void sobel_plain(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, PlainLaunch launch);
void sobel_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Stream stream);

void median_plain(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window,
                  PlainLaunch launch);
void median_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window, Stream stream);

struct Histogram {
  unsigned counts[levels];     // NOLINT(*-avoid-c-arrays): device code cannot index a std::array
  std::uint8_t table[levels];  // NOLINT(*-avoid-c-arrays)
};

/// Fills the table from the counts.
void make_equalize_table(Histogram* histogram, Stream stream);
void equalize_plain(const std::uint8_t* in, Histogram* scratch, std::uint8_t* out, ImageShape shape,
                    PlainLaunch launch);
void equalize_tuned(const std::uint8_t* in, Histogram* scratch, std::uint8_t* out, ImageShape shape,
                    Stream stream);

void resize_plain(const std::uint8_t* in, std::uint8_t* out, const Resize& resize, PlainLaunch launch);
void resize_tuned(const std::uint8_t* in, std::uint8_t* out, const Resize& resize, Stream stream);

void fused_naive(const std::uint8_t* in, std::uint8_t* out, const FusedStages& stages, Block block,
                 Stream stream);
void fused_tuned(const std::uint8_t* in, std::uint8_t* out, const FusedStages& stages, Stream stream);

/// Gray, blur and sobel in one kernel, at 8 bits. `shape` is that of the output.
void edges_tuned(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Stream stream);

}  // namespace photofinish::kernels
