// Chooses the median's stencil. The widest window keeps so much in registers that its strips are short.
#include "kernels/image/deep.hpp"
#include "kernels/image/median_stencil.cuh"
#include "kernels/image/small_windows.hpp"
#include "operators/median.hpp"

namespace photofinish::kernels {

void median_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  if (shape.depth != Depth::u8) return median_deep(in, out, shape, window, stream);
  if (window > max_sorted_window) return median_counted(in, out, shape, window, stream);
  if (window <= most_small_median && is_small(shape, window))
    return median_small(in, out, shape, window, stream);
  const bool is_large = shape.batch_samples() > std::size_t{16384} * multiprocessor_count();
  if (window == 3 && is_large && suits_flat_median(shape)) return median_flat(in, out, shape, stream);
  // Long strips share more of their work, and short ones give a small image enough threads.
  with_channels(shape, [&](auto channels) {
    if (window == 3) return launch_strips(MedianStencil<3, channels(), 4, 4>(), in, out, shape, stream);
    if (window == 5 && is_large)
      return launch_strips(MedianStencil<5, channels(), 12, 4, 2>(), in, out, shape, stream);
    if (window == 5) return launch_strips(MedianStencil<5, channels(), 2, 4>(), in, out, shape, stream);
    launch_strips(MedianStencil<7, channels(), 2, 4>(), in, out, shape, stream);
  });
}

}  // namespace photofinish::kernels
