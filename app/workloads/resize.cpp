// Bilinear resizing, as cv::resize with INTER_LINEAR_EXACT.
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "app/support/text.hpp"
#include "app/workloads/image/image_case.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

/// An output needs two rows and two columns, so a strong reduction leaves most of the input unread.
double bytes_moved(const Images& im) {
  const double share_read = std::min(1.0, 2.0 * im.out_shape.width / im.shape.width) *
                            std::min(1.0, 2.0 * im.out_shape.height / im.shape.height);
  return std::round(share_read * static_cast<double>(im.input.size())) +
         static_cast<double>(im.output.size());
}

ImageShape declare_resized(Case& c, ImageShape in) {
  const double scale = c.param("scale", 2.0 / 3, {"Of resize, such as 1.5 or 2/3", 1e-6, 1e6});
  const std::string to = c.param("to", "", {"The size to resize to, such as 640x480, in place of --scale"});
  const auto scaled = [&](int length) {
    return static_cast<int>(std::clamp(std::rint(length * scale), 1.0, 0x1p30));
  };
  c.identify("to", to);
  if (to.empty()) return {scaled(in.width), scaled(in.height), in.channels, in.depth};

  if (scale != 2.0 / 3) throw UsageError("--to and --scale contradict each other; give one of them");
  c.identify("scale", "");
  const std::vector<std::string> sides = split(lower_case(to), to.find("×") == std::string::npos ? "x" : "×");
  const int width = parse_number<int>(sides.front()).value_or(0);
  const int height = parse_number<int>(sides.back()).value_or(0);
  if (sides.size() > 2 || std::min(width, height) < 1 || std::max(width, height) > 1 << 20)
    throw UsageError(fmt::format(
        "'{}' is no size to resize to; write it as WxH, such as 640x480, with sides up to 2^20", to));
  c.identify("to", fmt::format("{}x{}", width, height));
  return {width, height, in.channels, in.depth};
}

/// NPP blends with nothing at the edges of the input, which an enlarged output shows for several pixels.
int npp_border(const Resize& resize) {
  return static_cast<int>(std::ceil(1 / std::min(resize.across.step, resize.down.step)));
}

}  // namespace

void resize_workload(Case& c) {
  c.summary("Bilinear resizing; to two thirds by default");
  Images im = declare_input(c);
  declare_output(c, im, declare_resized(c, im.shape));
  // In floats, OpenCV also finds its place in a row as a float, which is coarse far along it.
  const double coarseness = 4e-4 + 3e-6 * std::max(im.shape.width, im.shape.height);
  allow_rounding(c, im, 1, coarseness);
  const Resize resize(im.shape, im.out_shape);
  c.bytes(bytes_moved(im));
  c.operations(im.for_each_sample(20));

  rows::cpu_plain(c, [=](Call call, cpu::Threads threads) {
    cpu::resize_plain(im.in(call), im.out(call), resize, threads);
  });
  rows::cpu_tuned(c, [=](Setup& setup) {
    const auto lines = setup.scratch<std::byte>(cpu::resize_tuned_scratch(resize));
    return [=](Call call) { cpu::resize_tuned(im.in(call), im.out(call), resize, span_of(call, lines)); };
  });
  rows::opencv(c, im, "OpenCV's resize, with INTER_LINEAR_EXACT", [](const cv::Mat& in, cv::Mat& out) {
    cv::resize(in, out, out.size(), 0, 0, cv::INTER_LINEAR_EXACT);
  });
  const auto plain = [=](kernels::PlainLaunch launch) {
    const Block tile = kernels::resize_tile(launch.block, resize);
    if (launch.tiled) require_tile_fits(row_start(tile.y, tile.x) * im.shape.sample_bytes());
    return [=](Call call) { kernels::resize_plain(call[im.input], call[im.output], resize, launch); };
  };
  rows::gpu_plain(
      c, plain, "a tile cannot pay here: an output reads only four samples, which the cache serves as well");
  rows::gpu_tuned(
      c, [=](Call call) { kernels::resize_tuned(call[im.input], call[im.output], resize, call.stream); });
  rows::npp(c, "NPP's nppiResizeSqrPixel", [=](Setup& setup) {
    // NPP finds its place as coarsely, which 8 bits hide.
    const double units = im.shape.depth == Depth::f32 ? 2e4 : 65535 / 5.0;
    check_loosely(setup, im.out_shape,
                  im.shape.depth == Depth::u8 ? 2 : static_cast<int>(2 + units * coarseness),
                  npp_border(resize));
    return im.bind(gpu::npp_resize(setup, resize));
  });
  c.reach(npp_border(resize));
  accept_kernels(c, im, {{"out_width", im.out_shape.width}, {"out_height", im.out_shape.height}});
}

}  // namespace photofinish
