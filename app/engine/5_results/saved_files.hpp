// A case's buffers as files: an image as PNG or TIFF, and anything else in NumPy's format.
#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

#include "app/engine/1_case/loaded_case.hpp"
#include "app/engine/variant.hpp"

namespace photofinish {

void save_inputs(const std::filesystem::path& folder, const LoadedCase& loaded);

/// With several outputs, each file has its buffer's name after the stem.
void save_outputs(const std::filesystem::path& folder, const std::string& stem, const DeclaredCase& declared,
                  const BufferValues& outputs);

/// A diagnosis's picture of where an output is wrong.
void save_errors(const std::filesystem::path& folder, const std::string& stem, const cv::Mat& picture);

/// Every file that might be saved for a case.
std::vector<std::filesystem::path> files_to_save(const std::filesystem::path& folder,
                                                 const DeclaredCase& declared,
                                                 std::span<const Variant> variants);

/// A name that is safe as part of a path.
std::string as_file_name(std::string name);

}  // namespace photofinish
