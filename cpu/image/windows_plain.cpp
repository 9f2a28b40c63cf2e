// The window operators in the plain loops.
#include "cpu/image/image.hpp"
#include "cpu/image/window_loops.hpp"
#include "operators/median.hpp"
#include "operators/sobel.hpp"

namespace photofinish::cpu {

void blur_plain(Input in, std::span<std::uint16_t> between, Output out, ImageShape shape,
                const BlurTaps& taps, Threads threads) {
  blur_passes(in.data(), between.data(), out.data(), taps, [&](const auto& pass, const auto* from, auto* to) {
    apply_plain(pass, from, to, shape, threads);
  });
}

void convolve_plain(Input in, Output out, ImageShape shape, const ConvolveTaps& taps, Threads threads) {
  with_constant<1, max_convolve_window, 2>(taps.window, [&](auto size) {
    apply_plain(Convolve<size()>{taps}, in.data(), out.data(), shape, threads);
  });
}

void sobel_plain(Input in, Output out, ImageShape shape, Threads threads) {
  apply_plain(Sobel(), in.data(), out.data(), shape, threads);
}

void median_plain(Input in, Output out, ImageShape shape, int window, Threads threads) {
  with_constant<3, max_median_window, 2>(
      window, [&](auto size) { apply_plain(Median<size()>(), in.data(), out.data(), shape, threads); });
}

}  // namespace photofinish::cpu
