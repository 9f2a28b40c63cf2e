// Images: the user's, the generated scene, and saved ones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

#include "operators/shapes.hpp"

namespace photofinish {

inline ImageShape shape_of(const cv::Mat& image) { return {image.cols, image.rows, image.channels()}; }

/// A matrix over samples that stay the caller's.
inline cv::Mat as_mat(const std::uint8_t* samples, ImageShape shape) {
  return {shape.height, shape.width, CV_8UC(shape.channels), const_cast<std::uint8_t*>(samples)};
}

/// A file's pixels in 8 bits: grey, or colour in OpenCV's order, BGR.
struct UserImage {
  std::string name;
  cv::Mat pixels;
  std::string hash;
  std::optional<std::string> conversion;  ///< One line on what was done to get 8 bits.
};

/// Throws a UsageError that names the file.
UserImage read_image(const std::filesystem::path& path);

/// The image rescaled, and made grey or colour, as needed.
cv::Mat fit_image(const cv::Mat& image, ImageShape shape);

/// A gradient, shapes with hard edges, a texture and noise, over the whole range of values.
cv::Mat draw_scene(ImageShape shape, std::uint64_t seed);

}  // namespace photofinish
