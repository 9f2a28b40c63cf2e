#include "app/images/encoded.hpp"

#include <cstring>
#include <fstream>
#include <iterator>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace photofinish {

cv::Mat to_nv12(const cv::Mat& pixels) {
  // I420 has the same samples, with U and V in planes of their own.
  cv::Mat frame;
  cv::cvtColor(pixels, frame, cv::COLOR_BGR2YUV_I420);
  const cv::Mat planes(2, pixels.rows * pixels.cols / 4, CV_8U, frame.ptr(pixels.rows));
  const cv::Mat pairs = planes.t();
  std::memcpy(planes.data, pairs.data, pairs.total());
  return frame;
}

std::span<const std::uint8_t> jpeg_in(const std::uint8_t* slot) {
  std::size_t length = 0;
  std::memcpy(&length, slot, sizeof length);
  return {slot + jpeg_header_bytes, length};
}

void put_jpeg(std::span<const std::uint8_t> file, std::uint8_t* slot) {
  const std::size_t length = file.size();
  std::memcpy(slot, &length, sizeof length);
  std::ranges::copy(file, slot + jpeg_header_bytes);
}

std::vector<std::uint8_t> to_jpeg(const cv::Mat& pixels) {
  std::vector<std::uint8_t> file;
  cv::imencode(".jpg", pixels, file, {cv::IMWRITE_JPEG_QUALITY, jpeg_quality});
  return file;
}

std::vector<std::uint8_t> own_jpeg(const UserImage& image, ImageShape shape) {
  std::ifstream file(image.path, std::ios::binary);
  const bool is_jpeg = file.get() == 0xff && file.get() == 0xd8;
  if (!is_jpeg || image.conversion || image.pixels.size() != cv::Size(shape.width, shape.height)) return {};
  return {std::istreambuf_iterator(file.seekg(0)), {}};
}

}  // namespace photofinish
