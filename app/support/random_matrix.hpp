#pragma once

#include <cstdint>
#include <vector>

#include "app/support/random.hpp"
#include "operators/numbers.hpp"

namespace photofinish {

/// Uniform between -1 and 1. Each `which` gives another matrix for the same seed.
template <class T = float>
std::vector<T> random_matrix(int rows, int columns, std::uint64_t seed, int which) {
  std::vector<T> values(row_start(rows, columns));
  fill_signed_units(values.data(), values.size(), random_bits(seed, which));
  return values;
}

}  // namespace photofinish
