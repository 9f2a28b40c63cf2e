// TIFF files, through libtiff. cv::imread gives wrong pixels for many of their layouts, and says nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <stdexcept>
#include <vector>

namespace photofinish::tiff {

/// Says what is amiss, and what to do. It does not name the file.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// By its first bytes.
bool is_tiff(const std::filesystem::path& path);

/// Where each page starts in the file. Previews and masks are no pages.
std::vector<std::uint64_t> page_offsets(const std::filesystem::path& path);

struct Page {
  /// Upright, grey or BGR, with black lowest. Signed samples become floats, and the file's no-data value NaN.
  cv::Mat pixels;
  int bands_left_out = 0;  ///< Besides alpha.
};

Page read_page(const std::filesystem::path& path, std::uint64_t offset);

}  // namespace photofinish::tiff
