#include "app/images/image_list.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <opencv2/imgcodecs.hpp>

#include "app/images/tiff.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

namespace fs = std::filesystem;

bool names_a_stream(const std::string& value) {
  std::error_code ignored;
  return fs::is_directory(value, ignored) || (lines_of(value).size() > 1 && !fs::exists(value, ignored));
}

bool is_raw_video(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".nv12" || extension == ".yuv";
}

ImageList list_images(const std::string& value) {
  std::vector<fs::path> paths;
  for (const std::string& line : lines_of(value)) {
    if (access(line.c_str(), R_OK) != 0)
      throw UsageError(
          fmt::format("cannot read '{}': {}; check the path", line, std::generic_category().message(errno)));
    paths.emplace_back(line);
  }
  if (paths.size() == 1) {
    paths.assign(fs::directory_iterator(value), {});
    std::ranges::sort(paths, [](const fs::path& first, const fs::path& second) {
      return strverscmp(first.c_str(), second.c_str()) < 0;
    });
  }
  ImageList list;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    // Raw samples may spell an image's signature. An unreadable file is left for its reader to report.
    const bool image = fs::is_regular_file(path, ignored) && !is_raw_video(path) &&
                       (access(path.c_str(), R_OK) != 0 || tiff::is_tiff(path) || cv::haveImageReader(path));
    (image ? list.images : list.others).push_back(path);
  }
  return list;
}

}  // namespace photofinish
