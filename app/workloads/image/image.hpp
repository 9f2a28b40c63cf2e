// Images: the user's, the generated scene, and saved ones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

#include "operators/samples.hpp"

namespace photofinish {

inline ImageShape shape_of(const cv::Mat& image) {
  return {image.cols, image.rows, image.channels(), static_cast<Depth>(image.elemSize1())};
}

inline int opencv_depth(Depth depth) {
  if (depth == Depth::u8) return CV_8U;
  return depth == Depth::u16 ? CV_16U : CV_32F;
}

inline double white_of(ImageShape shape) {
  return with_sample(shape, []<class T>(T) -> double { return brightest<T>; });
}

/// A matrix over samples that stay the caller's.
inline cv::Mat as_mat(const std::uint8_t* samples, ImageShape shape) {
  return {shape.height, shape.width, CV_MAKETYPE(opencv_depth(shape.depth), shape.channels),
          const_cast<std::uint8_t*>(samples)};
}

/// A file's pixels at one depth: grey, or colour in OpenCV's order, BGR.
struct UserImage {
  std::filesystem::path path;
  cv::Mat pixels;
  std::string hash;
  std::optional<std::string> conversion;  ///< One line on what was done to get that depth.

  [[nodiscard]] std::string name() const { return path.filename(); }
};

/// These two throw a UsageError that names the file.
cv::Mat decode_image(const std::filesystem::path& path);
UserImage read_image(const std::filesystem::path& path, Depth depth = Depth::u8);

/// The image rescaled, and made grey or colour, as needed.
cv::Mat fit_image(const cv::Mat& image, ImageShape shape);

/// A gradient, shapes with hard edges, a texture and noise, over the whole range of values.
cv::Mat draw_scene(ImageShape shape, std::uint64_t seed);

}  // namespace photofinish
