#include "app/workloads/matrix/matrices.hpp"

#include <fmt/format.h>

#include "app/support/files.hpp"
#include "app/support/random.hpp"
#include "operators/shapes.hpp"

namespace photofinish {

std::vector<float> random_matrix(int rows, int columns, std::uint64_t seed, int which) {
  const std::uint64_t own_seed = random_bits(seed, which);
  std::vector<float> values(row_start(rows, columns));
#pragma omp parallel for
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(2 * random_unit(own_seed, i) - 1);
  return values;
}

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
