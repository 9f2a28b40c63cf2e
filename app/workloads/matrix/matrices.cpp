#include "app/workloads/matrix/matrices.hpp"

#include <fmt/format.h>

#include "app/support/files.hpp"

namespace photofinish {

template <class T>
void save_npy(const std::filesystem::path& path, std::span<const T> values, int rows, int columns) {
  using namespace std::string_literals;
  if constexpr (std::is_same_v<T, Bfloat16>) {
    save_npy<float>(path, std::vector<float>(values.begin(), values.end()), rows, columns);
  } else {
    // The header is padded so that the data starts at byte 128; its own length, 118, stands before it.
    std::string file = "\x93NUMPY\x01\x00\x76\x00"s;
    file += fmt::format("{:<117}\n",
                        fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                                    sizeof(T), rows, columns));
    file.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    write_file(path, file);
  }
}

template void save_npy(const std::filesystem::path&, std::span<const float>, int, int);
template void save_npy(const std::filesystem::path&, std::span<const double>, int, int);
template void save_npy(const std::filesystem::path&, std::span<const Bfloat16>, int, int);

}  // namespace photofinish
