// NVIDIA's libraries, for code that includes no CUDA header. Each function sets up the handle, work space or
// taps that a call needs, outside the timer, and returns the call.
#pragma once

#include <span>

#include "operators/blur.hpp"
#include "operators/convolve.hpp"
#include "operators/morphology.hpp"
#include "operators/pixel.hpp"
#include "operators/resize.hpp"
#include "photofinish/photofinish.hpp"

namespace photofinish {

/// From one image to another. The Call is for its scratch memory.
using ImageFunction = std::function<void(const std::uint8_t* in, std::uint8_t* out, Call call)>;

namespace gpu {

/// For float, double, Bfloat16 and Half: the plain call, and then each of cuBLASLt's candidates.
template <class T>
using Products = std::vector<std::function<void(const T* a, const T* b, T* c)>>;
template <class T>
Products<T> cublas_matmul(Setup& setup, MatmulShape shape);
std::function<void(const float* a, const float* b, float* c)> cublas_add(Setup& setup, int count);
std::function<void(const float* in, float* out)> cublas_transpose(Setup& setup, int rows, int columns);

/// With five grey taps, NPP 13.0 gets every fourth row wrong. Padded with a zero at each end, they are right.
enum class Taps : std::uint8_t { as_they_are, padded };

ImageFunction npp_blur(Setup& setup, ImageShape shape, const BlurTaps& taps, Taps padding);
ImageFunction npp_box(Setup& setup, ImageShape shape, int window);
/// nppiFilterBoxBorderAdvanced, whose time hardly grows with the window. It needs four bytes for each sample.
ImageFunction npp_wide_box(Setup& setup, ImageShape shape, int window);
ImageFunction npp_convolve(Setup& setup, ImageShape shape, const ConvolveTaps& taps);
ImageFunction npp_sobel(Setup& setup, ImageShape shape);
ImageFunction npp_median(Setup& setup, ImageShape shape, int window);
ImageFunction npp_morphology(Setup& setup, ImageShape shape, Morphology morphology);
ImageFunction npp_threshold(Setup& setup, ImageShape shape, double level);
ImageFunction npp_normalize(Setup& setup, ImageShape shape, const Normalization& normalization,
                            bool to_halves);
ImageFunction npp_gray(Setup& setup, ImageShape grey_shape);
ImageFunction npp_equalize(Setup& setup, ImageShape shape);
ImageFunction npp_resize(Setup& setup, const Resize& resize);
ImageFunction npp_letterbox(Setup& setup, const Resize& resize, ImageShape out, Rectangle area, double grey);
ImageFunction npp_crop(Setup& setup, ImageShape shape, Rectangle area);
ImageFunction npp_rgb(Setup& setup, ImageShape shape);
/// OpenCV takes luma that is darker than black as black. For NPP, that is one more call.
ImageFunction npp_nv12(Setup& setup, ImageShape shape, bool clamps_luma);

struct JpegFile {
  std::string name;
  std::span<const std::uint8_t> bytes;  ///< In host memory.
};

/// One for each of nvJPEG's back ends. Throws Unavailable if the library is missing.
std::vector<detail::Alternative> nvjpeg_decoders(const std::vector<JpegFile>& files, ImageShape shape,
                                                 photofinish::Buffer<std::uint8_t> out);

}  // namespace gpu
}  // namespace photofinish
