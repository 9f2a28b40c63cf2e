#include "app/workloads/image/image_case.hpp"

#include <fmt/format.h>

#include <opencv2/core/utility.hpp>

#include "app/support/text.hpp"
#include "app/support/units.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

/// The threads of OpenCV 4.13's GaussianBlur write each other's rows, which shows when each has only a few.
/// Within one parallel loop, OpenCV runs all others serially.
detail::Function opencv_function(const Images& images, const OpenCvCall& opencv, cpu::Threads threads) {
  return [=](Call call) {
    const cv::Mat in = images.as_input(call[images.input]);
    cv::Mat out = as_mat(call[images.output], images.out_shape);
    if (threads == cpu::Threads::all) return opencv(in, out);
    cv::parallel_for_({0, 1}, [&](const cv::Range&) { opencv(in, out); });
  };
}

}  // namespace

void declare_output(Case& c, Images& images, ImageShape shape, bool in_planes) {
  if (const auto why = why_too_large(shape)) c.too_large(*why);
  const Shape sides = in_planes
                          ? Shape(std::int64_t{shape.frames} * shape.channels * shape.height, shape.width)
                          : sides_of(shape);
  images.out_shape = shape;
  images.output = in_planes && shape.depth == Depth::u16
                      ? as_bytes(c.output<Half>("out", sides))
                      : with_sample(shape, [&]<class T>(T) { return as_bytes(c.output<T>("out", sides)); });
}

ImageShape read_sides(const std::string& text, ImageShape like) {
  const std::vector<std::string> sides =
      split(lower_case(text), text.find("×") == std::string::npos ? "x" : "×");
  const int width = parse_number<int>(sides.front()).value_or(0);
  const int height = parse_number<int>(sides.back()).value_or(0);
  if (sides.size() > 2 || std::min(width, height) < 1 || std::max(width, height) > 1 << 20)
    throw UsageError(fmt::format(
        "'{}' is no size to resize to; write it as WxH, such as 640x480, with sides up to 2^20", text));
  return like.with_size(width, height);
}

Images declare_images(Case& c, const std::vector<std::string>& channels,
                      const std::function<ImageShape(ImageShape)>& out_shape_of) {
  Images images = declare_input(c, {channels});
  declare_output(c, images, out_shape_of(images.shape));
  return images;
}

void allow_rounding(Case& c, const Images& images, double gain, double share) {
  if (images.out_shape.depth != Depth::f32) return;
  c.tolerance(share);
  c.typical(images.output, gain * images.largest / 10);
}

double level_that_splits(const cv::Mat& pixels) {
  const bool whole = pixels.depth() != CV_32F;
  const double half = half_of_white(shape_of(pixels));
  const cv::Mat samples = pixels.reshape(1);
  const double share_above = cv::mean(samples > half)[0] / 255;
  if (share_above >= 0.01 && share_above <= 0.99) return half;
  const double mean = cv::mean(samples)[0];
  return whole ? std::min(std::floor(mean), white_of(shape_of(pixels)) - 1) : static_cast<float>(mean);
}

int declare_window(Case& c, int default_window, int least, int most) {
  const int window = c.param("window", default_window,
                             {"The filter's width and height, an odd number", 1.0 * least, 1.0 * most, true});
  c.reach(window / 2);
  return window;
}

void accept_kernels(Case& c, const Images& images, const std::vector<KernelArgument>& more) {
  for (const bool with_channels : {true, false}) {
    std::vector<KernelArgument> arguments{
        images.input, images.output, {"width", images.shape.width}, {"height", images.shape.height}};
    if (with_channels) arguments.emplace_back("channels", images.shape.channels);
    arguments.insert(arguments.end(), more.begin(), more.end());
    if (with_channels || images.out_shape.channels == 1) c.kernel_parameters(arguments);
  }
}

void accept_filter_kernels(Case& c, const Images& images, const std::vector<float>& taps, int window) {
  accept_kernels(c, images, {{"taps", taps}, {"window", window}});
  accept_kernels(c, images, {{"window", window}, {"taps", taps}});
}

void check_loosely(Setup& setup, ImageShape out_shape, int allowed, int border) {
  if (std::min(out_shape.width, out_shape.height) <= 2 * border)
    throw Unavailable("its border rule differs from OpenCV's, and this image is all border");
  const double limit = out_shape.depth == Depth::f32 ? 1e-4 * std::max(allowed, 1) : allowed;
  setup.tolerance(limit, border);
  setup.note((limit > 0 ? fmt::format("checked to within {:g} of OpenCV", limit) : "checked exactly") +
             (border > 0 ? fmt::format(", but for a border of {}, where its rule differs", border) : ""));
}

void require_tile_fits(std::size_t bytes) {
  constexpr std::size_t limit = kernels::most_tile_bytes;
  if (bytes > limit) {
    throw Unavailable(
        fmt::format("{} bytes of shared memory, the limit is {}", format_count(bytes), format_count(limit)));
  }
}

void require_window_tile_fits(kernels::PlainLaunch launch, int radius_x, int radius_y, int channels,
                              std::size_t sample_bytes) {
  if (launch.tiled)
    require_tile_fits(
        kernels::window_tile(launch.block, radius_x * channels, radius_y, static_cast<int>(sample_bytes))
            .bytes);
}

void rows::opencv(Case& c, const Images& images, const char* summary, const OpenCvCall& call,
                  int safe_thread_rows) {
  c.answer(images.frame_by_frame([=](Setup&) { return opencv_function(images, call, cpu::Threads::one); },
                                 cpu::Threads::all));
  const auto set_up = [=](Setup& setup) {
    const bool races =
        cv::getNumThreads() > 1 && images.shape.height < safe_thread_rows * cv::getNumThreads();
    if (races) {
      setup.note("on one thread, since its threads race when each has so few rows");
    } else {
      setup.fallback(opencv_function(images, call, cpu::Threads::one));
    }
    return opencv_function(images, call, races ? cpu::Threads::one : cpu::Threads::all);
  };
  c.cpu("opencv", images.frame_by_frame(set_up, cpu::Threads::all)).library().summary(summary);
}

}  // namespace photofinish
