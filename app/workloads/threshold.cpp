// White where a sample is above a level and black elsewhere, as cv::threshold with THRESH_BINARY.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/fusing.hpp"

namespace photofinish {

void threshold_workload(Case& c) {
  c.summary("White above a level, and black elsewhere; by default half of white, or a dark image's mean");
  const Images im = declare_images(c);
  const double white = white_of(im.shape);
  const bool whole = im.shape.depth != Depth::f32;
  const double usual =
      im.users_pixels.empty()
          ? half_of_white(im.shape)
          : level_that_splits(
                fit_image(im.users_pixels, {im.users_pixels.cols, im.users_pixels.rows, im.shape.channels}));
  const double asked =
      c.param("level", usual,
              {"Of threshold: a sample above it becomes white", whole ? 0 : -1e30, whole ? white - 1 : 1e30});
  const double level = whole ? std::floor(asked) : asked;
  c.tolerance(0);
  declare_step(c, im, {.kind = StepKind::threshold, .in = im.shape, .level = static_cast<float>(level)});
  c.operations(im.for_each_sample(1));

  rows::pixels(c, im, with_sample(im.shape, [&]<class T>(T) -> PixelOperator {
                 return Threshold<T>{static_cast<T>(level)};
               }));
  rows::opencv(c, im, "OpenCV's threshold", [=](const cv::Mat& in, cv::Mat& out) {
    cv::threshold(in, out, level, white, cv::THRESH_BINARY);
  });
  rows::npp(c, "NPP's nppiCompareC, or for deeper samples nppiThreshold_LTValGTVal",
            [=](Setup& setup) { return im.bind(gpu::npp_threshold(setup, im.shape.stacked(), level)); });
  if (whole) accept_kernels(c, im, {{"level", static_cast<int>(level)}});
}

}  // namespace photofinish
