// Images: the user's, the generated scene, and saved ones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "operators/samples.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

inline ImageShape shape_of(const cv::Mat& image) {
  return {image.cols, image.rows, image.channels(), static_cast<Depth>(image.elemSize1())};
}

inline int opencv_depth(Depth depth) {
  if (depth == Depth::u8) return CV_8U;
  return depth == Depth::u16 ? CV_16U : CV_32F;
}

/// As --depth takes it.
inline std::string depth_word(Depth depth) {
  if (depth == Depth::u8) return "8";
  return depth == Depth::u16 ? "16" : "32f";
}

inline double white_of(ImageShape shape) {
  return with_sample(shape, []<class T>(T) -> double { return brightest<T>; });
}

/// A matrix over samples that stay the caller's.
inline cv::Mat as_mat(const std::uint8_t* samples, ImageShape shape) {
  return {shape.height, shape.width, CV_MAKETYPE(opencv_depth(shape.depth), shape.channels),
          const_cast<std::uint8_t*>(samples)};
}

/// A file, or one of its pages.
struct ImageSource {
  std::filesystem::path path;
  std::optional<std::uint64_t> tiff_offset;
  std::size_t page = 0;    ///< From 1, in a file of several.
  bool as_stored = false;  ///< It is not turned upright, whatever its EXIF data says.

  [[nodiscard]] std::string name() const {
    return (page > 0 ? "page " + std::to_string(page) + " of " : "") + path.filename().string();
  }
};

/// Its pixels at one depth: grey, or colour in OpenCV's order, BGR.
struct UserImage : ImageSource {
  cv::Mat pixels;
  std::string hash;
  std::optional<std::string> conversion;  ///< One line on what was done to them.
};

struct UnreadableImage : UsageError {
  UnreadableImage(const std::filesystem::path& path, const std::string& reason)
      : UsageError("cannot read the image '" + path.string() + "': " + reason), why(reason) {}

  std::string why;
};

/// These three throw UnreadableImage. Only a TIFF file has more than one page.
std::vector<ImageSource> pages_of(const std::filesystem::path& path);
void decode_image(const ImageSource& source);
/// Given no depth, it keeps its own; or takes floats, if we have no such depth.
UserImage read_image(const ImageSource& source, std::optional<Depth> depth = std::nullopt);

/// The image rescaled, and made grey or colour, as needed.
cv::Mat fit_image(const cv::Mat& image, ImageShape shape);

/// A gradient, shapes with hard edges, a texture and noise, over the whole range of values.
cv::Mat draw_scene(ImageShape shape, std::uint64_t seed);

}  // namespace photofinish
