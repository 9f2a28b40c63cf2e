// Making and saving matrices.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "app/support/random.hpp"
#include "operators/numbers.hpp"

namespace photofinish {

/// Uniform between -1 and 1. Each `which` gives another matrix for the same seed.
template <class T = float>
std::vector<T> random_matrix(int rows, int columns, std::uint64_t seed, int which) {
  const std::uint64_t own_seed = random_bits(seed, which);
  std::vector<T> values(row_start(rows, columns));
#pragma omp parallel for
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = T(static_cast<SumOf<T>>(2 * random_unit(own_seed, i) - 1));
  return values;
}

/// In NumPy's format, version 1.0. That has no bf16, so those are saved as floats of the same values.
template <class T>
void save_npy(const std::filesystem::path& path, std::span<const T> values, int rows, int columns);

}  // namespace photofinish
