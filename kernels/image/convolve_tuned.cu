// Chooses the stencil for a filter: on tensor cores where they pay and are as exact, and else in floats.
#include "kernels/image/convolve_banded.cuh"
#include "kernels/image/convolve_stencil.cuh"
#include "kernels/image/deep.hpp"
#include "kernels/image/small_windows.hpp"

namespace photofinish::kernels {

void convolve_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                    Stream stream) {
  if (shape.depth != Depth::u8) return convolve_deep(in, out, shape, taps, stream);
  if (is_small(shape, taps.window)) return convolve_small(in, out, shape, taps, stream);
  with_channels(shape, [&](auto channels) {
    with_constant<3, max_convolve_window, 2>(taps.window, [&](auto size) {
      // Sorting the colours costs as much for the rows of the halo, so there the strips are longer.
      constexpr int channel_count = decltype(channels)::value;
      using Banded =
          BandedConvolveStencil<size(), channel_count, channel_count == 3 && size() <= 9 ? 12 : 8, 4>;
      if constexpr (size() >= 5) {
        const Banded banded(taps);
        if (banded.holds_the_taps() && card_multiplies_bytes<Banded>())
          return launch_strips(banded, in, out, shape, stream);
      }
      constexpr int rows = size() <= 5 ? 4 : 8;
      launch_strips(ConvolveStencil<size(), channel_count, rows, 4>(taps), in, out, shape, stream);
    });
  });
}

}  // namespace photofinish::kernels
