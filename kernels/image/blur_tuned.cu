// Chooses the Gaussian blur's kernel.
#include "kernels/image/blur_strips.cuh"
#include "kernels/image/deep.hpp"
#include "kernels/image/small_windows.hpp"

namespace photofinish::kernels {

void blur_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  if (shape.depth != Depth::u8) return blur_deep(in, out, shape, taps, stream);
  if (is_small(shape, taps.window)) return blur_small(in, out, shape, taps, stream);
  if (taps.weight[taps.window / 2] == 256) {
    // At a tiny sigma the centre takes all the weight, which no byte holds, and the blur is a copy.
    cudaMemcpyAsync(out, in, shape.batch_samples(), cudaMemcpyDeviceToDevice, stream);
    return;
  }
  launch_blur_strips(in, out, shape, taps, GaussianRounding(), stream);
}

}  // namespace photofinish::kernels
