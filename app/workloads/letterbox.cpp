// A resize that keeps the picture's proportions, centred on grey, as object detectors want their input.
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "app/workloads/image/fusing.hpp"
#include "app/workloads/image/resize_checks.hpp"

namespace photofinish {
namespace {

/// An odd pixel of padding goes to the right, or below.
Rectangle fitted_into(ImageShape in, ImageShape out) {
  const double scale = std::min(1.0 * out.width / in.width, 1.0 * out.height / in.height);
  const int width = std::max(1, static_cast<int>(std::lrint(scale * in.width)));
  const int height = std::max(1, static_cast<int>(std::lrint(scale * in.height)));
  return {(out.width - width) / 2, (out.height - height) / 2, width, height};
}

}  // namespace

void letterbox_workload(Case& c) {
  c.summary("A resize that keeps the proportions, centred on grey; to 640×640 by default");
  Images im = declare_input(c);
  declare_output(c, im, read_sides(c.param("to", "640x640"), im.shape));
  c.identify("to", fmt::format("{}x{}", im.out_shape.width, im.out_shape.height));
  const Rectangle area = fitted_into(im.shape, im.out_shape);
  const Resize resize(im.shape, im.shape.with_size(area.width, area.height));
  const double grey = with_sample(im.shape, []<class T>(T) -> double { return padding_grey<T>; });
  allow_rounding(c, im, 1, resize_coarseness(im.shape));
  c.operations(20 * static_cast<double>(im.out_shape.batch_samples()));
  c.extra_memory(0, static_cast<double>(im.output.size()));

  rows::of_step(c, im, {StepKind::resize, im.shape, im.out_shape, area});
  const auto opencv = [=, picture = cv::Mat()](const cv::Mat& in, cv::Mat& out) mutable {
    cv::resize(in, picture, {area.width, area.height}, 0, 0, cv::INTER_LINEAR_EXACT);
    cv::copyMakeBorder(picture, out, area.top, out.rows - area.height - area.top, area.left,
                       out.cols - area.width - area.left, cv::BORDER_CONSTANT, cv::Scalar::all(grey));
  };
  rows::opencv(c, im, "OpenCV's resize, with INTER_LINEAR_EXACT, and copyMakeBorder", opencv);
  rows::npp(c, im, "NPP's nppiSet and nppiResizeSqrPixel", [=](Setup& setup) {
    check_npp_resize(setup, im, std::max(area.left, area.top) + 1 + npp_border(resize));
    return im.bind(gpu::npp_letterbox(setup, resize, im.out_shape, area, grey));
  });
}

}  // namespace photofinish
