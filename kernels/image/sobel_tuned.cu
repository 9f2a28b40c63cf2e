#include "kernels/image/deep.hpp"
#include "kernels/image/small_windows.hpp"
#include "kernels/image/sobel_stencil.cuh"

namespace photofinish::kernels {

void sobel_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  if (shape.depth != Depth::u8) return sobel_deep(in, out, shape, stream);
  if (is_small(shape, 3)) return sobel_small(in, out, shape, stream);
  with_channels(
      shape, [&](auto channels) { launch_strips(SobelStencil<channels(), 4, 4>(), in, out, shape, stream); });
}

}  // namespace photofinish::kernels
