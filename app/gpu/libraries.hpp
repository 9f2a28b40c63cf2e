// NVIDIA's libraries as variants. Handles, work space and taps are set up here, outside the timed call.
#pragma once

#include <string>

#include "app/measure/job.hpp"
#include "operators/blur.hpp"

namespace photofinish::gpu {

std::string cublas_version();
Runner cublas_matmul(MatmulShape shape, Stream stream);

std::string npp_version();
Runner npp_blur(ImageShape shape, const BlurTaps& taps, Stream stream);

}  // namespace photofinish::gpu
