// Any linear filter, as cv::filter2D.
#include <opencv2/imgproc.hpp>

#include "app/images/read_once.hpp"
#include "app/workloads/image/image_case.hpp"
#include "app/workloads/image/taps.hpp"

namespace photofinish {
namespace {

std::shared_ptr<const UserTaps> declare_taps(Case& c) {
  const std::string source = c.file("taps", "The weights of convolve, or a named set, such as sharpen");
  if (source.empty())
    return std::make_shared<UserTaps>(
        UserTaps{"", arbitrary_taps(declare_window(c, 7, 1, max_convolve_window))});
  auto taps = read_once<read_taps>(source);
  const int window = taps->weights.window;
  c.param("window", window, {.choices = {std::to_string(window)}, .because = "the size of its --taps"});
  c.reach(window / 2);
  return taps;
}

}  // namespace

void convolve_workload(Case& c) {
  c.summary("Any linear filter; 7×7 arbitrary weights by default");
  const Images im = declare_images(c);
  const std::shared_ptr<const UserTaps> taps = declare_taps(c);
  const int window = taps->weights.window;
  cv::Mat_<float> weights(window, window);
  for (int y = 0; y < window; ++y) std::copy_n(taps->weights.weight[y], window, weights[y]);
  c.identify("taps_hash", taps_hash(taps->weights));
  const double gain = cv::norm(weights, cv::NORM_L1);
  // A float's rounding reaches a sixteen-bit level where the weights' sizes sum to 32.
  const int allowed = im.shape.depth == Depth::u16 ? 1 + static_cast<int>(gain / 32) : 1;
  if (im.shape.depth != Depth::u8 || !sums_exactly(taps->weights)) c.tolerance(allowed);
  allow_rounding(c, im, gain);
  c.flops(im.for_each_sample(2.0 * window * window));

  rows::cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::convolve_plain(im.in(call), im.out(call), im.shape, taps->weights, threads);
  });
  rows::cpu_tuned(
      c, im, [=](Call call) { cpu::convolve_tuned(im.in(call), im.out(call), im.shape, taps->weights); });
  rows::opencv(c, im, "OpenCV's filter2D",
               [=](const cv::Mat& in, cv::Mat& out) { cv::filter2D(in, out, -1, weights); });
  rows::gpu_plain(c, [=](Setup& /*setup*/, kernels::PlainLaunch launch) {
    require_window_tile_fits(launch, window / 2, window / 2, im.shape.channels, im.shape.sample_bytes());
    return [=](Call call) {
      kernels::convolve_plain(call[im.input], call[im.output], im.shape, taps->weights, launch);
    };
  });
  VariantOptions tuned = rows::gpu_tuned(c, [=](Call call) {
    kernels::convolve_tuned(call[im.input], call[im.output], im.shape, taps->weights, call.stream);
  });
  if (im.shape.depth == Depth::u8 && window >= 5) tuned.arithmetic(Arithmetic::tensor);
  rows::npp(c, im, "NPP's nppiFilterBorder32f", [=](Setup& setup) {
    check_loosely(setup, im.shape, allowed, window / 2);
    return im.bind(gpu::npp_convolve(setup, im.shape, taps->weights));
  });
  accept_filter_kernels(c, im, {weights.begin(), weights.end()}, window);
}

}  // namespace photofinish
