// Colour to grey, as cv::cvtColor.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/fusing.hpp"

namespace photofinish {

void gray_workload(Case& c) {
  c.summary("Colour to grey");
  const Images im = declare_images(c, {"3"}, grey_shape);
  allow_rounding(c, im);
  declare_step(c, im, {StepKind::gray, im.shape, im.out_shape});
  c.operations(im.for_each_sample(2));

  rows::cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::gray_plain(im.in(call), im.out(call), im.out_shape, threads);
  });
  rows::cpu_tuned(c, im, [=](Call call) { cpu::gray_tuned(im.in(call), im.out(call), im.out_shape); });
  rows::opencv(c, im, "OpenCV's cvtColor",
               [](const cv::Mat& in, cv::Mat& out) { cv::cvtColor(in, out, cv::COLOR_BGR2GRAY); });
  rows::gpu_naive(c, {32, 8}, [=](Call call) {
    kernels::gray_naive(call[im.input], call[im.output], im.out_shape, call.block, call.stream);
  });
  rows::gpu_tuned(
      c, [=](Call call) { kernels::gray_tuned(call[im.input], call[im.output], im.out_shape, call.stream); });
  rows::npp(c, "NPP's nppiColorToGray", [=](Setup& setup) {
    // OpenCV's weights have 15 bits, which shows in samples of 16.
    check_loosely(setup, im.out_shape, im.shape.depth == Depth::u16 ? 2 : 1, 0);
    return im.bind(gpu::npp_gray(setup, im.out_shape.stacked()));
  });
  accept_kernels(c, im);
}

}  // namespace photofinish
