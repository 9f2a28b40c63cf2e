#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <limits>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <system_error>

#include "app/images/image.hpp"
#include "app/images/tiff.hpp"
#include "app/support/hash.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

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
  const bool floating = pixels.depth() == CV_32F || pixels.depth() == CV_64F;
  return fmt::format("{}-bit{}", 8 * pixels.elemSize1(), floating ? " floating-point" : "");
}

Depth own_depth(const cv::Mat& pixels) {
  if (pixels.depth() == CV_8U) return Depth::u8;
  return pixels.depth() == CV_16U ? Depth::u16 : Depth::f32;
}

/// Files mark a missing sample with NaN, or with a number such as -3.4e38. A filter's sums would overflow on
/// that, and it would dwarf every error in the real samples.
void fill_in_no_data(cv::Mat& pixels, std::vector<std::string>& notes) {
  constexpr double largest_sample = 1e30;
  if (pixels.depth() != CV_32F && pixels.depth() != CV_64F) return;
  cv::Mat values = pixels.reshape(1);
  const cv::Mat valid = (values > -largest_sample) & (values < largest_sample);
  const std::size_t missing = values.total() - static_cast<std::size_t>(cv::sum(valid)[0] / 255);
  if (missing == 0) return;
  double lowest = 0;
  cv::minMaxIdx(values, &lowest, nullptr, nullptr, nullptr, valid);
  values.setTo(lowest, ~valid);
  notes.push_back(fmt::format("{} no-data sample{} became its lowest value, {:g}", format_count(missing),
                              missing == 1 ? "" : "s", lowest));
}

/// Stretches the values from black to white, so that a 12-bit scan in a 16-bit file does not come out dark.
std::string stretch_to(Depth wanted, cv::Mat& pixels) {
  const double white = white_of({.depth = wanted});
  const std::string depth = depth_name(pixels);
  double low = 0;
  double high = 0;
  cv::minMaxIdx(pixels.reshape(1), &low, &high);
  // A constant image has no range to stretch, and becomes mid-grey.
  const double scale = high > low ? white / (high - low) : 0;
  const double grey = (white + 1) / 2;
  pixels.convertTo(pixels, pixels.elemSize1() <= 2 ? CV_32F : CV_64F);
  pixels.convertTo(pixels, opencv_depth(wanted), scale, high > low ? -low * scale : grey);
  return high > low ? fmt::format("{} values from {:g} to {:g} were scaled to 0-{}", depth, low, high, white)
                    : fmt::format("{} values, all alike, became {}", depth, grey);
}

/// A deeper type holds the values as they are.
std::string bring_to(Depth wanted, cv::Mat& pixels) {
  if (wanted < own_depth(pixels)) return stretch_to(wanted, pixels);
  const std::string before = depth_name(pixels);
  pixels.convertTo(pixels, opencv_depth(wanted));
  return fmt::format("{} values became {} ones, unscaled", before, depth_name(pixels));
}

/// Turns the libraries' errors into ours.
auto reading(const std::filesystem::path& path, const auto& read) {
  try {
    return read();
  } catch (const tiff::Error& error) {
    throw UnreadableImage(path, error.what());
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem)
      throw UnreadableImage(path, "there is not enough memory for it; scale it down");
    throw UnreadableImage(path, error.func == "validateInputImageSize"
                                    ? "OpenCV reads at most 2^30 pixels, and 2^20 a side; scale it down"
                                    : error.err + "; save it as PNG or JPEG");
  }
}

tiff::Page decoded(const ImageSource& source) {
  if (source.tiff_offset) return tiff::read_page(source.path, *source.tiff_offset);
  const cv::Mat pixels =
      cv::imread(source.path.string(), cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR |
                                           (source.as_stored ? cv::IMREAD_IGNORE_ORIENTATION : 0));
  if (pixels.empty())
    throw UnreadableImage(source.path,
                          "it is damaged, or in a format that OpenCV lacks; save it as PNG or JPEG");
  return {pixels};
}

}  // namespace

std::vector<ImageSource> pages_of(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw UnreadableImage(path, std::generic_category().message(errno) + "; check the path");
  if (!std::filesystem::is_regular_file(path))
    throw UnreadableImage(path, "it is not a file; name an image file");
  if (!tiff::is_tiff(path)) return {{path}};
  const std::vector<std::uint64_t> offsets = reading(path, [&] { return tiff::page_offsets(path); });
  std::vector<ImageSource> pages(offsets.size());
  for (std::size_t i = 0; i < pages.size(); ++i) pages[i] = {path, offsets[i], pages.size() > 1 ? i + 1 : 0};
  return pages;
}

void decode_image(const ImageSource& source) {
  reading(source.path, [&] { return decoded(source); });
}

UserImage read_image(const ImageSource& source, std::optional<Depth> depth) {
  if (is_cut_short_jpeg(source.path))
    throw UnreadableImage(source.path, "the JPEG file is cut short; copy or download it again");
  return reading(source.path, [&] {
    auto [pixels, bands_left_out] = decoded(source);
    std::vector<std::string> notes;
    if (bands_left_out > 0)
      notes.push_back(fmt::format("of its {} bands, the last {} left out", pixels.channels() + bands_left_out,
                                  bands_left_out == 1 ? "is" : fmt::format("{} are", bands_left_out)));
    fill_in_no_data(pixels, notes);
    const Depth wanted = depth.value_or(own_depth(pixels));
    if (pixels.depth() != opencv_depth(wanted)) notes.push_back(bring_to(wanted, pixels));
    UserImage image{
        source, pixels,
        content_hash({reinterpret_cast<const std::byte*>(pixels.data), shape_of(pixels).bytes()})};
    if (!notes.empty()) image.conversion = fmt::format("{}", fmt::join(notes, "; "));
    return image;
  });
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
