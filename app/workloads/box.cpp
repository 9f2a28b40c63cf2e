// The mean of a square window, as cv::blur.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_case.hpp"

namespace photofinish {

void box_workload(Case& c) {
  c.summary("The mean of a square; a window of 3 by default");
  const Images im = declare_images(c);
  const int window = declare_window(c, 3, 3, max_box_window);
  // From this window on, fp32 and fp64 may round a mean differently, and OpenCV uses both.
  if (im.shape.depth == Depth::u16 && window >= 11) c.tolerance(1);
  allow_rounding(c, im);
  c.operations(im.for_each_sample(2.0 * window));

  rows::cpu_two_passes(c, im, blur_between_bytes(im.shape),
                       [=](Call call, cpu::Output between, cpu::Threads threads) {
                         cpu::box_plain(im.in(call), between, im.out(call), im.shape, window, threads);
                       });
  rows::cpu_tuned(c, im, [=](Call call) { cpu::box_tuned(im.in(call), im.out(call), im.shape, window); });
  rows::opencv(c, im, "OpenCV's blur",
               [=](const cv::Mat& in, cv::Mat& out) { cv::blur(in, out, {window, window}); });
  rows::gpu_plain(c, [=](Setup& setup, kernels::PlainLaunch launch) {
    require_window_tile_fits(launch, window / 2, 0, im.shape.channels, im.shape.sample_bytes());
    require_window_tile_fits(launch, 0, window / 2, im.shape.channels, blur_between_bytes(im.shape));
    const auto between = setup.scratch<std::uint8_t>(im.shape.batch_samples() * blur_between_bytes(im.shape));
    return [=](Call call) {
      kernels::box_plain(call[im.input], call[between], call[im.output], im.shape, window, launch);
    };
  });
  rows::gpu_tuned(c, [=](Call call) {
    kernels::box_tuned(call[im.input], call[im.output], im.shape, window, call.stream);
  });
  rows::npp(c, im, "NPP's nppiFilterBoxBorder, or its form for wide windows", [=](Setup& setup) {
    check_loosely(setup, im.shape, 1, window / 2);
    auto usual = im.bind(gpu::npp_box(setup, im.shape, window));
    // The other call counts its scratch memory in an int.
    if (window < (im.shape.channels == 1 ? 11 : 13) || im.shape.samples() > 500'000'000) return usual;
    setup.fallback(usual);
    return im.bind(gpu::npp_wide_box(setup, im.shape, window));
  });
  accept_kernels(c, im, {{"window", window}});
}

}  // namespace photofinish
