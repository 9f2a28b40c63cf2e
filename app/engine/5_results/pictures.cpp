#include "app/engine/5_results/pictures.hpp"

#include <resolv.h>

#include <algorithm>
#include <map>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace photofinish {
namespace {

/// A JPEG file in base64, at most 256 pixels on a side.
std::string thumbnail_of(const cv::Mat& image) {
  const double scale = std::min(1.0, 256.0 / std::max(image.cols, image.rows));
  const auto scaled = [&](int length) { return std::max(1, cvRound(length * scale)); };
  cv::Mat small;
  cv::resize(image, small, {scaled(image.cols), scaled(image.rows)}, 0, 0, cv::INTER_AREA);
  if (small.depth() != CV_8U) cv::normalize(cv::Mat(small), small, 0, 255, cv::NORM_MINMAX, CV_8U);
  std::vector<std::uint8_t> file;
  cv::imencode(".jpg", small, file, {cv::IMWRITE_JPEG_QUALITY, 80});
  std::string text(2 * file.size(), '\0');
  text.resize(b64_ntop(file.data(), file.size(), text.data(), text.size()));
  return text;
}

}  // namespace

bool is_picture(const BufferSpec& buffer) {
  const std::int64_t channels = BufferShape(buffer).channels;
  return buffer.sides.size() == 3 && (channels == 1 || channels == 3) &&
         (buffer.element == ElementType::u8 || buffer.element == ElementType::u16 ||
          buffer.element == ElementType::f32);
}

cv::Mat image_of(const BufferSpec& buffer, ConstBytes bytes) {
  static const std::map<ElementType, int> depths{
      {ElementType::u8, CV_8U}, {ElementType::u16, CV_16U}, {ElementType::f32, CV_32F}};
  const BufferShape layout(buffer);
  return {static_cast<int>(layout.height), static_cast<int>(layout.width),
          CV_MAKETYPE(depths.at(buffer.element), static_cast<int>(layout.channels)),
          const_cast<std::byte*>(bytes.data())};
}

std::optional<Thumbnails> thumbnails_of(const LoadedCase& loaded) {
  const std::vector<BufferSpec>& buffers = loaded.declared.buffers;
  const std::size_t in = std::ranges::find_if(buffers, &BufferSpec::is_read) - buffers.begin();
  const std::size_t out = loaded.declared.first_output();
  if (in == buffers.size() || loaded.right(out).empty()) return std::nullopt;
  if (!is_picture(buffers[in]) || !is_picture(buffers[out])) return std::nullopt;
  const auto of_first_frame = [](const BufferSpec& buffer, ConstBytes bytes) {
    const cv::Mat frames = image_of(buffer, bytes);
    return thumbnail_of(frames.rowRange(0, frames.rows / buffer.frames));
  };
  return Thumbnails{of_first_frame(buffers[in], loaded.input(in)),
                    of_first_frame(buffers[out], loaded.right(out))};
}

}  // namespace photofinish
