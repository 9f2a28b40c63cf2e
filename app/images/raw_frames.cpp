// Raw NV12 video, as cameras and `ffmpeg -pix_fmt nv12 -f rawvideo` write it: frame after frame, with no
// header.
#include <fmt/format.h>

#include <fstream>

#include "app/images/image_list.hpp"
#include "app/images/user_frames.hpp"
#include "app/support/hash.hpp"
#include "app/support/units.hpp"
#include "operators/nv12.hpp"

namespace photofinish {
namespace {

std::vector<std::filesystem::path> raw_files(const std::string& value) {
  std::vector<std::filesystem::path> files{value};
  if (names_a_stream(value)) files = list_images(value).others;
  std::erase_if(files, [](const std::filesystem::path& path) { return !is_raw_video(path); });
  return files;
}

std::string why_it_does_not_fit(std::uintmax_t bytes, ImageShape shape) {
  const std::size_t frame_bytes = nv12_bytes(shape);
  const std::uintmax_t nearest = std::max<std::uintmax_t>(1, (bytes + frame_bytes / 2) / frame_bytes);
  std::string text =
      fmt::format("it has {} bytes, and {} NV12 frame{} of {}x{} would have {}", format_count(bytes), nearest,
                  nearest == 1 ? "" : "s", shape.width, shape.height, format_count(nearest * frame_bytes));
  for (const auto& [width, height] :
       {std::pair(3840, 2160), {1920, 1088}, {1920, 1080}, {1280, 720}, {640, 480}}) {
    if (bytes > 0 && bytes % nv12_bytes({width, height}) == 0)
      return fmt::format("{}; --size {}x{} would fit", text, width, height);
  }
  return text + "; check --size";
}

}  // namespace

bool names_raw_frames(const std::string& value, bool even_beside_images) {
  if (value.empty() || raw_files(value).empty()) return false;
  return even_beside_images || !names_a_stream(value) || list_images(value).images.empty();
}

UserFrames read_raw_frames(const std::string& value, int width, int height, int count) {
  const ImageShape shape{width, height, 3};
  UserFrames frames;
  for (const std::filesystem::path& path : raw_files(value)) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    if (error) throw UnreadableImage(path, error.message() + "; check the path");
    if (bytes == 0 || bytes % nv12_bytes(shape) != 0)
      throw UnreadableImage(path, why_it_does_not_fit(bytes, shape));
    frames.found += bytes / nv12_bytes(shape);
    std::ifstream file(path, std::ios::binary);
    while (frames.images.size() < std::min<std::size_t>(frames.found, count)) {
      const cv::Mat frame(height / 2 * 3, width, CV_8U);
      if (!file.read(reinterpret_cast<char*>(frame.data), static_cast<std::streamsize>(frame.total())))
        throw UnreadableImage(path, "it cannot be read; check its permissions");
      frames.images.push_back(
          {{path}, frame, content_hash(std::as_bytes(std::span(frame.data, frame.total())))});
    }
  }
  return frames;
}

}  // namespace photofinish
