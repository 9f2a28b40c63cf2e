// From OpenCV's order of channels to that of most networks, as cv::cvtColor with COLOR_BGR2RGB.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/fusing.hpp"

namespace photofinish {

void rgb_workload(Case& c) {
  c.summary("Red first, in place of blue");
  const Images im = declare_images(c, {"3"});
  c.tolerance(0);
  c.operations(im.for_each_sample(2));

  rows::of_step(c, im, {StepKind::rgb, im.shape});
  rows::opencv(c, im, "OpenCV's cvtColor",
               [](const cv::Mat& in, cv::Mat& out) { cv::cvtColor(in, out, cv::COLOR_BGR2RGB); });
  rows::npp(c, "NPP's nppiSwapChannels",
            [=](Setup& setup) { return im.bind(gpu::npp_rgb(setup, im.shape.stacked())); });
}

}  // namespace photofinish
