// Chooses the stencil for a blur of 8-bit samples, Gaussian or box. Every tap must fit a byte.
#pragma once

#include <algorithm>

#include "kernels/image/blur_banded.cuh"
#include "kernels/image/blur_stencil.cuh"

namespace photofinish::kernels {

/// Without tensor cores, a wide window takes long strips, to spread the cost of the halo.
template <int Radius, int Channels, class Rounding>
void launch_wide_blur(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps,
                      Rounding rounding, Stream stream) {
  using Banded = BandedBlurStencil<Radius, Channels, Radius == 8 ? 4 : 3, Rounding>;
  // A small image has too few tall tiles to fill the card. Short strips are quicker, even with rows shifted.
  if (shape.batch_samples() <= std::size_t{16000} / Radius * multiprocessor_count())
    return launch_tiled_strips<false>(BlurStencil<Radius, Channels, 2, 4, Rounding>(taps, rounding), in, out,
                                      shape, stream);
  if constexpr (std::min({__CUDA_ARCH_LIST__}) < banded_architecture) {
    if (!card_multiplies_bytes<Banded>())
      return launch_strips(BlurStencil<Radius, Channels, 22, 4, Rounding>(taps, rounding), in, out, shape,
                           stream);
  }
  launch_strips(Banded(taps, rounding), in, out, shape, stream);
}

template <class Rounding>
void launch_blur_strips(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps,
                        Rounding rounding, Stream stream) {
  const int radius = taps.window / 2;
  // Across the bus, the short reads at the sides of a tile cost as much as the tile itself.
  if (radius <= 2 && shape.channels == 1 && shape.width % 16 == 0 && !is_on_card(in))
    return launch_register_strips(BlurStencil<2, 1, 4, 16, Rounding>(taps, rounding), in, out, shape, stream);
  with_channels(shape, [&](auto channels) {
    if (radius <= 2)
      return launch_strips(BlurStencil<2, channels(), 4, 4, Rounding>(taps, rounding), in, out, shape,
                           stream);
    if (radius <= 8) return launch_wide_blur<8, channels()>(in, out, shape, taps, rounding, stream);
    launch_wide_blur<16, channels()>(in, out, shape, taps, rounding, stream);
  });
}

}  // namespace photofinish::kernels
