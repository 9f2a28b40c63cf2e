// NVIDIA's libraries as variants. Handles, work space and taps are set up here, outside the timed call.
#pragma once

#include <string>

#include "app/measure/job.hpp"
#include "operators/blur.hpp"
#include "operators/convolve.hpp"
#include "operators/resize.hpp"

namespace photofinish::gpu {

std::string cublas_version();
/// For float, double and Bfloat16.
template <class T>
Runner cublas_matmul(MatmulShape shape, Stream stream);

std::string npp_version();
Runner npp_blur(ImageShape shape, const BlurTaps& taps, Stream stream);
Runner npp_convolve(ImageShape shape, const ConvolveTaps& taps, Stream stream);
Runner npp_sobel(ImageShape shape, Stream stream);
Runner npp_median(ImageShape shape, int window, Stream stream);
Runner npp_gray(ImageShape grey_shape, Stream stream);
Runner npp_equalize(ImageShape shape, Stream stream);
Runner npp_resize(const Resize& resize, Stream stream);

}  // namespace photofinish::gpu
