// Chooses the blur's stencil for a window.
#include <algorithm>

#include "kernels/image/blur_banded.cuh"
#include "kernels/image/blur_stencil.cuh"
#include "kernels/image/deep.hpp"
#include "kernels/image/small_windows.hpp"

namespace photofinish::kernels {
namespace {

/// Without tensor cores, a wide window takes long strips, to spread the cost of the halo.
template <int Radius, int Channels>
void launch_wide(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  using Banded = BandedBlurStencil<Radius, Channels, Radius == 8 ? 4 : 3>;
  // A small image has too few tall tiles to fill the card. Short strips are quicker, even with rows shifted.
  if (shape.samples() <= std::size_t{16000} / Radius * multiprocessor_count())
    return launch_tiled_strips<false>(BlurStencil<Radius, Channels, 2, 4>(taps), in, out, shape, stream);
  if constexpr (std::min({__CUDA_ARCH_LIST__}) < banded_architecture) {
    if (!card_multiplies_bytes<Banded>())
      return launch_strips(BlurStencil<Radius, Channels, 22, 4>(taps), in, out, shape, stream);
  }
  launch_strips(Banded(taps), in, out, shape, stream);
}

}  // namespace

void blur_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  if (shape.depth != Depth::u8) return blur_deep(in, out, shape, taps, stream);
  if (is_small(shape, taps.window)) return blur_small(in, out, shape, taps, stream);
  const int radius = taps.window / 2;
  if (taps.weight[radius] == 256) {
    // At a tiny sigma the centre takes all the weight, which no byte holds, and the blur is a copy.
    cudaMemcpyAsync(out, in, shape.samples(), cudaMemcpyDeviceToDevice, stream);
    return;
  }
  // Across the bus, the short reads at the sides of a tile cost as much as the tile itself.
  if (radius <= 2 && shape.channels == 1 && shape.width % 16 == 0 && !is_on_card(in))
    return launch_register_strips(BlurStencil<2, 1, 4, 16>(taps), in, out, shape, stream);
  with_channels(shape, [&](auto channels) {
    if (radius <= 2) return launch_strips(BlurStencil<2, channels(), 4, 4>(taps), in, out, shape, stream);
    (radius <= 8 ? launch_wide<8, channels()> : launch_wide<16, channels()>)(in, out, shape, taps, stream);
  });
}

}  // namespace photofinish::kernels
