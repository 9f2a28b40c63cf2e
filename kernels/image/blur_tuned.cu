// Chooses the blur's stencil for a window. Wider windows take longer strips, to spread the cost of the halo.
#include "kernels/image/blur_stencil.cuh"
#include "kernels/image/deep.hpp"

namespace photofinish::kernels {
namespace {

template <int Radius, int Rows, int Warps>
void launch(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  with_channels(shape, [&](auto channels) {
    launch_strips(BlurStencil<Radius, channels(), Rows, Warps>(taps), in, out, shape, stream);
  });
}

}  // namespace

void blur_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  if (shape.depth != Depth::u8) return blur_deep(in, out, shape, taps, stream);
  const int radius = taps.window / 2;
  if (taps.weight[radius] == 256) {
    // At a tiny sigma the centre takes all the weight, which no byte holds, and the blur is a copy.
    cudaMemcpyAsync(out, in, shape.samples(), cudaMemcpyDeviceToDevice, stream);
  } else if (radius <= 2) {
    launch<2, 4, 4>(in, out, shape, taps, stream);
  } else if (radius <= 4) {
    launch<4, 8, 4>(in, out, shape, taps, stream);
  } else if (radius <= 7) {
    launch<7, 22, 4>(in, out, shape, taps, stream);
  } else if (radius <= 11) {
    launch<11, 24, 4>(in, out, shape, taps, stream);
  } else {
    launch<15, 24, 4>(in, out, shape, taps, stream);
  }
}

}  // namespace photofinish::kernels
