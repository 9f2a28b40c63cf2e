// Bilinear resizing, as cv::resize with INTER_LINEAR_EXACT.
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "app/support/text.hpp"
#include "app/workloads/image/fusing.hpp"
#include "app/workloads/image/resize_checks.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

ImageShape declare_resized(Case& c, ImageShape in) {
  const double scale = c.param("scale", 2.0 / 3, {"Of resize, such as 1.5 or 2/3", 1e-6, 1e6});
  const std::string to = c.param("to", "", {"The size that resize or letterbox makes, such as 640x480"});
  const auto scaled = [&](int length) {
    return static_cast<int>(std::clamp(std::rint(length * scale), 1.0, 0x1p30));
  };
  c.identify("to", to);
  if (to.empty()) return in.with_size(scaled(in.width), scaled(in.height));

  if (scale != 2.0 / 3) throw UsageError("--to and --scale contradict each other; give one of them");
  c.identify("scale", "");
  const ImageShape out = read_sides(to, in);
  c.identify("to", fmt::format("{}x{}", out.width, out.height));
  return out;
}

}  // namespace

void resize_workload(Case& c) {
  c.summary("Bilinear resizing; to two thirds by default");
  Images im = declare_input(c);
  declare_output(c, im, declare_resized(c, im.shape));
  allow_rounding(c, im, 1, resize_coarseness(im.shape));
  const Resize resize(im.shape, im.out_shape);
  const FusedStep step{
      StepKind::resize, im.shape, im.out_shape, {0, 0, im.out_shape.width, im.out_shape.height}};
  declare_step(c, im, step);
  c.operations(20 * static_cast<double>(im.out_shape.batch_samples()));

  rows::cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::resize_plain(im.in(call), im.out(call), resize, threads);
  });
  rows::cpu_tuned(c, im, [=](Setup& setup) {
    const FusedStages alone(step);
    const auto lines = setup.scratch<std::byte>(cpu::fused_tuned_scratch(alone));
    return [=](Call call) { cpu::resize_tuned(im.in(call), im.out(call), alone, span_of(call, lines)); };
  });
  rows::opencv(c, im, "OpenCV's resize, with INTER_LINEAR_EXACT", [](const cv::Mat& in, cv::Mat& out) {
    cv::resize(in, out, out.size(), 0, 0, cv::INTER_LINEAR_EXACT);
  });
  const auto plain = [=](Setup& /*setup*/, kernels::PlainLaunch launch) {
    const Block tile = kernels::resize_tile(launch.block, resize);
    if (launch.tiled) require_tile_fits(row_start(tile.y, tile.x) * im.shape.sample_bytes());
    return [=](Call call) { kernels::resize_plain(call[im.input], call[im.output], resize, launch); };
  };
  rows::gpu_plain(
      c, plain, "a tile cannot pay here: an output reads only four samples, which the cache serves as well");
  rows::gpu_tuned(
      c, [=](Call call) { kernels::resize_tuned(call[im.input], call[im.output], resize, call.stream); });
  rows::npp(c, im, "NPP's nppiResizeSqrPixel", [=](Setup& setup) {
    check_npp_resize(setup, im, npp_border(resize));
    return im.bind(gpu::npp_resize(setup, resize));
  });
  c.reach(npp_border(resize));
  accept_kernels(c, im, {{"out_width", im.out_shape.width}, {"out_height", im.out_shape.height}});
}

}  // namespace photofinish
