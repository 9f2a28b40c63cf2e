// The block sizes of the tuned product, and how its threads divide C.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <limits>

#include "cpu/threads.hpp"
#include "operators/shapes.hpp"

namespace photofinish::cpu::blocking {

inline constexpr int depth = 384;     ///< Of K at a time: a strip of A this deep stays in the L1 cache.
inline constexpr int most_rows = 12;  ///< Of the micro-kernel, on any target.
/// A multiple of the micro-kernel's width on every target.
template <class T>
inline constexpr int column_unit = 128 / sizeof(T);
inline constexpr int strip_values = most_rows * depth;

/// The columns of B that are packed at a time: they fill half of the L2 cache.
template <class T>
int packed_columns() {
  static const int columns = [] {
    const long l2_bytes = std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10, 2048L << 10);
    return round_up(static_cast<int>(l2_bytes / 2 / depth / sizeof(T)), column_unit<T>);
  }();
  return columns;
}

template <class T>
std::size_t values_per_thread() {
  return strip_values + row_start(depth, packed_columns<T>());
}

/// How C is cut into parts.
struct PartGrid {
  int down;
  int across;
  double part_cost;  ///< Of the largest, for one step along K.
};

/// Each part packs its own pieces of A and B, so none waits for another, and square parts pack least.
template <class T>
PartGrid cheapest_grid(MatmulShape shape, int parts) {
  constexpr double packing_cost = 32;  // Of one value, in multiply-adds.
  PartGrid best{1, 1, std::numeric_limits<double>::max()};
  for (int down = 1; down <= parts; ++down) {
    const int across = parts / down;
    const int rows = round_up(ceil_div(shape.m, down), most_rows);
    const int columns = round_up(ceil_div(shape.n, across), column_unit<T>);
    const double packed = 1.0 * rows * ceil_div(columns, packed_columns<T>()) + columns;
    const double cost = 1.0 * rows * columns + packing_cost * packed;
    if (cost < best.part_cost) best = {down, across, cost};
  }
  return best;
}

/// Several parts for each thread where that costs little more packing, so that a slow core can take fewer.
template <class T>
PartGrid part_grid(MatmulShape shape) {
  const int threads = useful_threads(1.0 * shape.m * shape.n * shape.k, 2.5e5);
  const PartGrid one_each = cheapest_grid<T>(shape, threads);
  for (int each = most_parts_each; each > 1 && threads > 1 && threads == omp_get_max_threads(); --each) {
    const PartGrid finer = cheapest_grid<T>(shape, each * threads);
    if (each * finer.part_cost < 1.04 * one_each.part_cost) return finer;
  }
  return one_each;
}

}  // namespace photofinish::cpu::blocking
