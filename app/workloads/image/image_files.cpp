#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <limits>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <system_error>

#include "app/support/hash.hpp"
#include "app/workloads/image/image.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view why) {
  throw UsageError(fmt::format("cannot read the image '{}': {}", path.string(), why));
}

/// libjpeg makes up the missing rows of such a file, and OpenCV passes them on as if they had been read.
bool is_cut_short_jpeg(const std::filesystem::path& path) {
  constexpr int marker = 0xff;
  constexpr int first_restart = 0xd0;
  constexpr int start_of_image = 0xd8;
  constexpr int end_of_image = 0xd9;
  std::ifstream file(path, std::ios::binary);
  if (file.get() != marker || file.get() != start_of_image) return false;
  while (file.ignore(std::numeric_limits<std::streamsize>::max(), marker).good()) {
    int code = file.get();
    while (code == marker) code = file.get();
    if (code == end_of_image) return false;
    if (code <= 1 || (code >= first_restart && code <= start_of_image)) continue;  // These have no length.
    // A segment is passed over whole, since it may hold a thumbnail with an end of its own.
    const int high_byte = file.get();
    file.ignore(std::max(0, 256 * high_byte + file.get() - 2));
  }
  return true;
}

std::string depth_name(const cv::Mat& pixels) {
  return fmt::format("{}-bit{}", 8 * pixels.elemSize1(), pixels.depth() >= CV_32F ? " floating-point" : "");
}

/// Stretches the finite values from black to white, so that a 12-bit scan in a 16-bit file does not come out
/// dark.
std::string stretch_to(Depth wanted, cv::Mat& pixels) {
  const double white = white_of({.depth = wanted});
  const std::string depth = depth_name(pixels);
  const std::string keeps = pixels.depth() == CV_16U ? "16" : "32f";
  const int channels = pixels.channels();
  cv::Mat values;
  pixels.reshape(1).convertTo(values, pixels.elemSize1() <= 2 ? CV_32F : CV_64F);
  const double huge =
      pixels.elemSize1() <= 2 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const cv::Mat finite = (values >= -huge) & (values <= huge);
  double low = 0;
  double high = 0;
  cv::minMaxIdx(values, &low, &high, nullptr, nullptr, finite);
  values.setTo(low, ~finite);

  // A constant image has no range to stretch, and becomes mid-grey.
  const double scale = high > low ? white / (high - low) : 0;
  const double grey = (white + 1) / 2;
  values.reshape(channels).convertTo(pixels, opencv_depth(wanted), scale, high > low ? -low * scale : grey);
  const bool all_finite = static_cast<std::size_t>(cv::sum(finite)[0] / 255) == values.total();
  return (high > low ? fmt::format("{} values from {:g} to {:g} were scaled to 0-{}", depth, low, high, white)
                     : fmt::format("{} values, all alike, became {}", depth, grey)) +
         (all_finite ? "" : "; NaN and infinity count as the lowest") +
         fmt::format("; --depth {} keeps them", keeps);
}

/// A deeper type holds the values as they are.
std::optional<std::string> bring_to(Depth wanted, cv::Mat& pixels) {
  if (wanted != Depth::f32 && pixels.depth() != CV_8U && pixels.depth() != opencv_depth(wanted))
    return stretch_to(wanted, pixels);
  std::optional<std::string> conversion;
  if (pixels.depth() != opencv_depth(wanted)) {
    const std::string before = depth_name(pixels);
    pixels.convertTo(pixels, opencv_depth(wanted));
    conversion = fmt::format("{} values became {} ones, unscaled", before, depth_name(pixels));
  }
  if (cv::checkRange(pixels)) return conversion;
  cv::Mat values = pixels.reshape(1);
  values.setTo(0, ~(cv::abs(values) <= std::numeric_limits<float>::max()));
  return (conversion ? *conversion + "; " : "") + "NaN and infinity became 0";
}

}  // namespace

cv::Mat decode_image(const std::filesystem::path& path) {
  cv::Mat pixels = cv::imread(path.string(), cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
  if (pixels.empty()) refuse(path, "it is damaged, or in a format that OpenCV lacks; save it as PNG or JPEG");
  return pixels;
}

UserImage read_image(const std::filesystem::path& path, Depth depth) {
  if (access(path.c_str(), R_OK) != 0)
    refuse(path, std::generic_category().message(errno) + "; check the path");
  if (!std::filesystem::is_regular_file(path)) refuse(path, "it is not a file; name an image file");
  if (is_cut_short_jpeg(path)) refuse(path, "the JPEG file is cut short; copy or download it again");
  UserImage image{.path = path};
  try {
    image.pixels = decode_image(path);
    image.conversion = bring_to(depth, image.pixels);
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem) refuse(path, "there is not enough memory for it; scale it down");
    refuse(path, error.func == "validateInputImageSize"
                     ? "OpenCV reads at most 2^30 pixels, and 2^20 a side; scale it down"
                     : error.err + "; save it as PNG or JPEG");
  }
  image.hash =
      content_hash({reinterpret_cast<const std::byte*>(image.pixels.data), shape_of(image.pixels).bytes()});
  return image;
}

cv::Mat fit_image(const cv::Mat& image, ImageShape shape) {
  cv::Mat fitted = image;
  if (shape.width != image.cols || shape.height != image.rows) {
    const bool shrinking = shape.width <= image.cols && shape.height <= image.rows;
    cv::resize(image, fitted, {shape.width, shape.height}, 0, 0,
               shrinking ? cv::INTER_AREA : cv::INTER_LINEAR_EXACT);
  }
  if (shape.channels != image.channels()) {
    cv::cvtColor(cv::Mat(fitted), fitted, shape.channels == 1 ? cv::COLOR_BGR2GRAY : cv::COLOR_GRAY2BGR);
  }
  return fitted;
}

}  // namespace photofinish
