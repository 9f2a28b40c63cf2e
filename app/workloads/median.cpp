// The median filter, as cv::medianBlur.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_case.hpp"
#include "operators/median.hpp"

namespace photofinish {

void median_workload(Case& c) {
  c.summary("Median filter; a window of 3 by default");
  const Images im = declare_images(c);
  const int window =
      declare_window(c, 3, 3, im.shape.depth == Depth::u8 ? max_median_window : max_deep_median_window);
  c.tolerance(0);
  c.operations(im.for_each_sample(2.0 * window * window * std::min(window, max_sorted_window)));
  c.extra_memory(im.for_each_sample(1), im.for_each_sample(1));

  rows::cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::median_plain(im.in(call), im.out(call), im.shape, window, threads);
  });
  rows::cpu_tuned(c, im, [=](Call call) { cpu::median_tuned(im.in(call), im.out(call), im.shape, window); });
  rows::opencv(c, im, "OpenCV's medianBlur",
               [=](const cv::Mat& in, cv::Mat& out) { cv::medianBlur(in, out, window); });
  rows::gpu_plain(c, [=](Setup& /*setup*/, kernels::PlainLaunch launch) {
    require_window_tile_fits(launch, window / 2, window / 2, im.shape.channels, im.shape.sample_bytes());
    return
        [=](Call call) { kernels::median_plain(call[im.input], call[im.output], im.shape, window, launch); };
  });
  rows::gpu_tuned(c, [=](Call call) {
    kernels::median_tuned(call[im.input], call[im.output], im.shape, window, call.stream);
  });
  rows::npp(c, im, "NPP's nppiFilterMedianBorder",
            [=](Setup& setup) { return im.bind(gpu::npp_median(setup, im.shape, window)); });
  accept_kernels(c, im, {{"window", window}});
}

}  // namespace photofinish
