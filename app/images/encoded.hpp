// Frames as a camera delivers them. All encoding is done before any timer starts.
#pragma once

#include <span>

#include "app/images/image.hpp"

namespace photofinish {

/// From blue, green and red, with even sides.
cv::Mat to_nv12(const cv::Mat& pixels);

/// The JPEG files of a batch lie in slots of one size, each after its length.
inline constexpr std::size_t jpeg_header_bytes = 16;
std::span<const std::uint8_t> jpeg_in(const std::uint8_t* slot);
void put_jpeg(std::span<const std::uint8_t> file, std::uint8_t* slot);

inline constexpr int jpeg_quality = 85;
std::vector<std::uint8_t> to_jpeg(const cv::Mat& pixels);
/// The file's own bytes, if it is a JPEG file of that size. Empty if not.
std::vector<std::uint8_t> own_jpeg(const UserImage& image, ImageShape shape);

}  // namespace photofinish
