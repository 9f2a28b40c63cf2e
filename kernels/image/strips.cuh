// Chooses how a stencil's strips get their rows.
#pragma once

#include "kernels/image/register_strips.cuh"
#include "kernels/image/tiled_strips.cuh"

namespace photofinish::kernels {

template <class Stencil>
void launch_strips(const Stencil& stencil, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  shape = {shape.width, shape.height, shape.channels * shape.sample_bytes(), Depth::u8, shape.frames};
  if (shape.row_samples() % 16 != 0) {
    launch_tiled_strips<false>(stencil, in, out, shape, stream);
  } else if constexpr (Stencil::fits_registers) {
    launch_register_strips(stencil, in, out, shape, stream);
  } else {
    launch_tiled_strips<true>(stencil, in, out, shape, stream);
  }
}

}  // namespace photofinish::kernels
