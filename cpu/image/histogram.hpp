// From a histogram to the table that equalizes it.
#pragma once

#include <array>

#include "operators/equalize.hpp"

namespace photofinish::cpu {

using Histogram = std::array<unsigned, levels>;
using LevelTable = std::array<std::uint8_t, levels>;

inline LevelTable equalize_table(const Histogram& counts, unsigned pixels) {
  LevelTable table{};
  unsigned up_to = 0;
  unsigned darkest = 0;
  for (int level = 0; level < levels; ++level) {
    if (up_to == 0) darkest = counts[level];
    up_to += counts[level];
    table[level] = equalized(level, up_to, darkest, pixels);
  }
  return table;
}

}  // namespace photofinish::cpu
