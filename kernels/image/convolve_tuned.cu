#include "kernels/image/convolve_stencil.cuh"
#include "kernels/image/deep.hpp"

namespace photofinish::kernels {

void convolve_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                    Stream stream) {
  if (shape.depth != Depth::u8) return convolve_deep(in, out, shape, taps, stream);
  with_channels(shape, [&](auto channels) {
    with_constant<3, max_convolve_window, 2>(taps.window, [&](auto size) {
      constexpr int rows = size() <= 5 ? 4 : 8;
      launch_strips(ConvolveStencil<size(), decltype(channels)::value, rows, 4>(taps), in, out, shape,
                    stream);
    });
  });
}

}  // namespace photofinish::kernels
