#include "app/engine/5_results/saved_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>

#include "app/engine/5_results/pictures.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

namespace fs = std::filesystem;

void save_image(const fs::path& path, const cv::Mat& image) {
  // By default, OpenCV writes colour float TIFFs lossily.
  const std::vector<int> lossless{cv::IMWRITE_TIFF_COMPRESSION, 1};
  std::vector<std::uint8_t> file;
  try {
    if (!cv::imencode(path.extension().string(), image, file,
                      image.depth() == CV_32F ? lossless : std::vector<int>()))
      file.clear();
  } catch (const cv::Exception&) {
    file.clear();
  }
  if (file.empty()) {
    throw UsageError(fmt::format(
        "cannot write '{}': the image is too large for that format; leave out --save-output", path.string()));
  }
  write_file(path, {reinterpret_cast<const char*>(file.data()), file.size()});
}

/// Version 1.0 of the format. It has no bf16, so those are saved as floats of the same values.
template <class T>
void save_npy(const fs::path& path, std::span<const T> values, const std::vector<std::int64_t>& sides) {
  using namespace std::string_literals;
  if constexpr (std::is_same_v<T, Bfloat16>) {
    save_npy<float>(path, std::vector<float>(values.begin(), values.end()), sides);
  } else {
    const char whole_kind = std::is_signed_v<T> ? 'i' : 'u';
    // The header is padded so that the data starts at byte 128; its own length, 118, stands before it.
    std::string file = "\x93NUMPY\x01\x00\x76\x00"s;
    file += fmt::format(
        "{:<117}\n", fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 std::is_integral_v<T> ? whole_kind : 'f', sizeof(T), fmt::join(sides, ", "),
                                 sides.size() == 1 ? "," : ""));
    file.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    write_file(path, file);
  }
}

void save_buffer(const fs::path& path, const BufferSpec& buffer, ConstBytes bytes) {
  if (is_picture(buffer)) return save_image(path, image_of(buffer, bytes));
  std::vector<std::int64_t> sides = buffer.sides;
  if (buffer.element == ElementType::other) sides.push_back(static_cast<std::int64_t>(buffer.element_bytes));
  with_element_type(buffer.element, [&]<class T>(T) { save_npy(path, view_as<const T>(bytes), sides); });
}

/// In lower case, unless that is another buffer's name. A lone image is "input".
std::string input_stem(const DeclaredCase& declared, const BufferSpec& buffer) {
  if (is_picture(buffer) && std::ranges::count_if(declared.buffers, &BufferSpec::is_read) == 1)
    return "input";
  const auto lower = [](const BufferSpec& each) { return lower_case(each.name); };
  return as_file_name(std::ranges::count(declared.buffers, lower(buffer), lower) == 1 ? lower(buffer)
                                                                                      : buffer.name);
}

std::string extension_of(const BufferSpec& buffer) {
  if (!is_picture(buffer)) return ".npy";
  return is_floating(buffer.element) ? ".tiff" : ".png";
}

std::string input_name(const DeclaredCase& declared, const BufferSpec& buffer) {
  return input_stem(declared, buffer) + extension_of(buffer);
}

std::string output_name(const DeclaredCase& declared, const BufferSpec& buffer, const std::string& stem) {
  const bool stem_is_free =
      declared.has_one_output() && std::ranges::none_of(declared.buffers, [&](const BufferSpec& each) {
        return each.is_read() && input_stem(declared, each) == stem;
      });
  return (stem_is_free ? stem : stem + "-" + as_file_name(buffer.name)) + extension_of(buffer);
}

std::string errors_name(const std::string& stem) { return stem + "-errors.png"; }

}  // namespace

void save_inputs(const fs::path& folder, const LoadedCase& loaded) {
  const std::vector<BufferSpec>& buffers = loaded.declared.buffers;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].is_read())
      save_buffer(folder / input_name(loaded.declared, buffers[i]), buffers[i], loaded.input(i));
  }
}

void save_outputs(const fs::path& folder, const std::string& stem, const DeclaredCase& declared,
                  const BufferValues& outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const BufferSpec& buffer = declared.buffers[i];
    if (buffer.is_written()) save_buffer(folder / output_name(declared, buffer, stem), buffer, outputs[i]);
  }
}

void save_errors(const fs::path& folder, const std::string& stem, const cv::Mat& picture) {
  save_image(folder / errors_name(stem), picture);
}

std::vector<fs::path> files_to_save(const fs::path& folder, const DeclaredCase& declared,
                                    std::span<const Variant> variants) {
  std::vector<fs::path> files;
  for (const BufferSpec& buffer : declared.buffers) {
    if (buffer.is_read()) files.push_back(folder / input_name(declared, buffer));
    for (const Variant& variant : variants) {
      if (buffer.is_written()) files.push_back(folder / output_name(declared, buffer, variant.file_stem));
    }
  }
  for (const Variant& variant : variants) files.push_back(folder / errors_name(variant.file_stem));
  return files;
}

std::string as_file_name(std::string name) {
  std::ranges::replace(name, '/', '-');
  return name.starts_with('.') ? "-" + name : name;
}

}  // namespace photofinish
