// A rectangle of the image, copied.
#include <fmt/format.h>

#include "app/support/text.hpp"
#include "app/workloads/image/fusing.hpp"

namespace photofinish {
namespace {

Rectangle declare_area(Case& c, ImageShape in) {
  const std::string text =
      c.param("area", "", {"Of crop, as WxH+X+Y; default: the middle, half as wide and as high"});
  c.identify("area", text);
  if (text.empty()) return {in.width / 4, in.height / 4, ceil_div(in.width, 2), ceil_div(in.height, 2)};
  std::vector<std::string> parts = split(lower_case(text), "+");
  std::ranges::move(split(std::string(parts.front()), text.find("×") == std::string::npos ? "x" : "×"),
                    std::back_inserter(parts));
  const auto number = [&](std::size_t i) {
    const int value = parts.size() == 5 && std::ranges::count(text, '+') == 2
                          ? parse_number<int>(parts[i]).value_or(-1)
                          : -1;
    if (value < 0 || value > 1 << 20)
      throw UsageError(fmt::format("'{}' is no area; write it as WxH+X+Y, such as 640x480+100+50", text));
    return value;
  };
  const Rectangle area{number(1), number(2), number(3), number(4)};
  if (std::min(area.width, area.height) < 1 || area.left + area.width > in.width ||
      area.top + area.height > in.height)
    throw UsageError(
        fmt::format("the area {} must hold a pixel, and lie within the image, which is {}x{} there", text,
                    in.width, in.height));
  return area;
}

}  // namespace

void crop_workload(Case& c) {
  c.summary("A rectangle of the image");
  Images im = declare_input(c);
  const Rectangle area = declare_area(c, im.shape);
  declare_output(c, im, im.shape.with_size(area.width, area.height));
  c.tolerance(0);
  c.operations(static_cast<double>(im.out_shape.batch_samples()));

  rows::of_step(c, im, {StepKind::crop, im.shape, im.out_shape, area});
  rows::opencv(c, im, "OpenCV's copyTo, from a region of interest", [=](const cv::Mat& in, cv::Mat& out) {
    in({area.left, area.top, area.width, area.height}).copyTo(out);
  });
  rows::npp(c, im, "NPP's nppiCopy",
            [=](Setup& setup) { return im.bind(gpu::npp_crop(setup, im.shape, area)); });
}

}  // namespace photofinish
