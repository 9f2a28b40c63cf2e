// Histogram equalization, as cv::equalizeHist.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_case.hpp"

namespace photofinish {

void equalize_workload(Case& c) {
  c.summary("Histogram equalization of a grey image");
  Images im = declare_input(c, {{"1"}, {"8"}});
  declare_output(c, im, im.shape);
  const auto histogram = c.scratch<kernels::Histogram>(im.shape.frames);
  c.bytes(im.for_each_sample(3));  // The input is read twice: to count, and to map.
  c.operations(im.for_each_sample(8));

  rows::cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::equalize_plain(im.in(call), im.out(call), im.shape, threads);
  });
  rows::cpu_tuned(c, im, [=](Call call) { cpu::equalize_tuned(im.in(call), im.out(call), im.shape); });
  rows::opencv(c, im, "OpenCV's equalizeHist",
               [](const cv::Mat& in, cv::Mat& out) { cv::equalizeHist(in, out); });
  rows::gpu_plain(c, [=](Setup& /*setup*/, kernels::PlainLaunch launch) {
    return [=](Call call) {
      kernels::equalize_plain(call[im.input], call[histogram], call[im.output], im.shape, launch);
    };
  });
  rows::gpu_tuned(c, [=](Call call) {
    kernels::equalize_tuned(call[im.input], call[histogram], call[im.output], im.shape, call.stream);
  });
  rows::npp(c, im, "NPP's nppiHistogramEven and nppiLUTPalette, around our kernel for the table",
            [=](Setup& setup) { return im.bind(gpu::npp_equalize(setup, im.shape)); });
}

}  // namespace photofinish
