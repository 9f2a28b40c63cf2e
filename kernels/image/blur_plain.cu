// The blur's two passes under the naive and the tiled schedule.
#include "kernels/image/blur.hpp"
#include "kernels/image/window_naive.cuh"
#include "kernels/image/window_tiled.cuh"

namespace photofinish::kernels {

void blur_naive(const uint8_t* in, uint16_t* between, uint8_t* out, ImageShape shape, const BlurTaps& taps,
                Block block, Stream stream) {
  blur_passes(in, between, out, taps, [&](const auto& pass, const auto* from, auto* to) {
    apply_naive(pass, from, to, shape, block, stream);
  });
}

void blur_tiled(const uint8_t* in, uint16_t* between, uint8_t* out, ImageShape shape, const BlurTaps& taps,
                Block block, Stream stream) {
  blur_passes(in, between, out, taps, [&](const auto& pass, const auto* from, auto* to) {
    apply_tiled(pass, from, to, shape, block, stream);
  });
}

}  // namespace photofinish::kernels
