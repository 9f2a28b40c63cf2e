#include "app/workloads/matrix/matrices.hpp"

#include <fmt/format.h>

#include "app/support/files.hpp"

namespace photofinish {

void save_npy(const std::filesystem::path& path, std::span<const float> values, int rows, int columns) {
  using namespace std::string_literals;
  // The header is padded so that the data starts at byte 128; its own length, 118, stands before it.
  std::string file = "\x93NUMPY\x01\x00\x76\x00"s;
  file += fmt::format(
      "{:<117}\n",
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns));
  file.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  write_file(path, file);
}

}  // namespace photofinish
