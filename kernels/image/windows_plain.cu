// The window operators under the naive and the tiled schedule.
#include "kernels/image/image.hpp"
#include "kernels/image/window_naive.cuh"
#include "kernels/image/window_tiled.cuh"
#include "operators/median.hpp"
#include "operators/sobel.hpp"

namespace photofinish::kernels {
namespace {

template <class Operator>
void apply(const Operator& op, const typename Operator::In* in, typename Operator::Out* out, ImageShape shape,
           PlainLaunch launch) {
  (launch.tiled ? apply_tiled<Operator> : apply_naive<Operator>)(op, in, out, shape, launch.block,
                                                                 launch.stream);
}

}  // namespace

void blur_plain(const uint8_t* in, uint16_t* between, uint8_t* out, ImageShape shape, const BlurTaps& taps,
                PlainLaunch launch) {
  blur_passes(in, between, out, taps,
              [&](const auto& pass, const auto* from, auto* to) { apply(pass, from, to, shape, launch); });
}

void convolve_plain(const uint8_t* in, uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                    PlainLaunch launch) {
  with_constant<1, max_convolve_window, 2>(
      taps.window, [&](auto size) { apply(Convolve<size()>{taps}, in, out, shape, launch); });
}

void sobel_plain(const uint8_t* in, uint8_t* out, ImageShape shape, PlainLaunch launch) {
  apply(Sobel(), in, out, shape, launch);
}

void median_plain(const uint8_t* in, uint8_t* out, ImageShape shape, int window, PlainLaunch launch) {
  with_constant<3, max_median_window, 2>(window,
                                         [&](auto size) { apply(Median<size()>(), in, out, shape, launch); });
}

}  // namespace photofinish::kernels
