// A camera's NV12 frame to blue, green and red, as cv::cvtColor with COLOR_YUV2BGR_NV12.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/fusing.hpp"

namespace photofinish {

void nv12_workload(Case& c) {
  c.summary("A camera's NV12 frames to colour; --image may be a raw .nv12 or .yuv file");
  Images im = declare_input(c, encoded_as(Encoding::nv12));
  declare_output(c, im, im.shape);
  c.operations(im.for_each_sample(6));

  rows::of_step(c, im, {StepKind::nv12, im.shape});
  rows::opencv(c, im, "OpenCV's cvtColor",
               [](const cv::Mat& in, cv::Mat& out) { cv::cvtColor(in, out, cv::COLOR_YUV2BGR_NV12); });
  rows::npp(c, im, "NPP's nppiNV12ToRGB, with OpenCV's matrix", [=](Setup& setup) {
    check_loosely(setup, im.shape, 1, 0);
    setup.fallback(im.bind(gpu::npp_nv12(setup, im.shape, true)));
    return im.bind(gpu::npp_nv12(setup, im.shape, false));
  });
}

}  // namespace photofinish
