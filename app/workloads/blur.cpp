// Gaussian blur, as cv::GaussianBlur.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/gaussian.hpp"
#include "app/workloads/image/image_case.hpp"

namespace photofinish {

void blur_workload(Case& c) {
  c.summary("Gaussian blur; a window of 5 by default");
  const Images im = declare_images(c);
  const int window = declare_window(c, 5, 3, max_blur_window);
  const double sigma = std::max(
      0.0, c.param("sigma", 0.0, {"The blur's standard deviation; 0, the default, suits the window"}));
  c.identify("sigma", sigma);  // To OpenCV, any below 0 is 0.
  const BlurTaps taps = gaussian_taps(window, sigma);
  allow_rounding(c, im);
  c.operations(im.for_each_sample(4.0 * window));

  rows::cpu_two_passes(c, im, blur_between_bytes(im.shape),
                       [=](Call call, cpu::Output between, cpu::Threads threads) {
                         cpu::blur_plain(im.in(call), between, im.out(call), im.shape, taps, threads);
                       });
  rows::cpu_tuned(c, im, [=](Call call) { cpu::blur_tuned(im.in(call), im.out(call), im.shape, taps); });
  const auto opencv = [=](const cv::Mat& in, cv::Mat& out) {
    cv::GaussianBlur(in, out, {window, window}, sigma);
  };
  rows::opencv(c, im, "OpenCV's GaussianBlur", opencv, window);
  rows::gpu_plain(c, [=](Setup& setup, kernels::PlainLaunch launch) {
    require_window_tile_fits(launch, window / 2, 0, im.shape.channels, im.shape.sample_bytes());
    require_window_tile_fits(launch, 0, window / 2, im.shape.channels, blur_between_bytes(im.shape));
    const auto between = setup.scratch<std::uint8_t>(im.shape.batch_samples() * blur_between_bytes(im.shape));
    return [=](Call call) {
      kernels::blur_plain(call[im.input], call[between], call[im.output], im.shape, taps, launch);
    };
  });
  rows::gpu_tuned(c, [=](Call call) {
    kernels::blur_tuned(call[im.input], call[im.output], im.shape, taps, call.stream);
  });
  rows::npp(c, im, "NPP's nppiFilterGaussAdvancedBorder", [=](Setup& setup) {
    check_loosely(setup, im.shape, 1, window / 2);
    setup.fallback(im.bind(gpu::npp_blur(setup, im.shape, taps, gpu::Taps::padded)));
    return im.bind(gpu::npp_blur(setup, im.shape, taps, gpu::Taps::as_they_are));
  });

  accept_filter_kernels(c, im, real_taps(taps, im.shape), window);
}

}  // namespace photofinish
