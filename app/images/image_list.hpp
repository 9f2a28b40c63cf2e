// What --image names: one file, a folder, or a shell's list of files, which has a path on each line.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace photofinish {

/// Whether it is a folder or a list.
bool names_a_stream(const std::string& value);

/// Whether its name ends in .nv12 or .yuv.
bool is_raw_video(const std::filesystem::path& path);

struct ImageList {
  std::vector<std::filesystem::path> images;  ///< A folder's are in the order of their names, 2 before 10.
  std::vector<std::filesystem::path> others;
};

/// Tells images by their first bytes. Throws a UsageError for what cannot be opened.
ImageList list_images(const std::string& value);

}  // namespace photofinish
