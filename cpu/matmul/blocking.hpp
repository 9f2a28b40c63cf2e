// The block sizes of the tuned product, and how its threads divide C.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <limits>

#include "cpu/threads.hpp"
#include "operators/shapes.hpp"

namespace photofinish::cpu::blocking {

inline constexpr int depth = 384;       ///< Of K at a time: a strip of A this deep stays in the L1 cache.
inline constexpr int most_rows = 12;    ///< Of the micro-kernel, on any target.
inline constexpr int column_unit = 32;  ///< A multiple of the micro-kernel's width on every target.
inline constexpr int strip_floats = most_rows * depth;

/// The columns of B that are packed at a time: they fill half of the L2 cache.
inline int packed_columns() {
  static const int columns = [] {
    const long l2_bytes = std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10, 2048L << 10);
    return round_up(static_cast<int>(l2_bytes / 2 / depth / sizeof(float)), column_unit);
  }();
  return columns;
}

inline std::size_t floats_per_thread() { return strip_floats + row_start(depth, packed_columns()); }

struct ThreadGrid {
  int down;
  int across;
};

/// The grid whose busiest thread has least to do. Each packs its own parts of A and B, so none waits for
/// another, and square parts pack least.
inline ThreadGrid thread_grid(MatmulShape shape) {
  constexpr double packing_cost = 32;  // Of one value, in multiply-adds.
  const int threads = useful_threads(1.0 * shape.m * shape.n * shape.k, 2.5e5);
  ThreadGrid best{1, 1};
  double least = std::numeric_limits<double>::max();
  for (int down = 1; down <= threads; ++down) {
    const int across = threads / down;
    const int rows = round_up(ceil_div(shape.m, down), most_rows);
    const int columns = round_up(ceil_div(shape.n, across), column_unit);
    const double packed = 1.0 * rows * ceil_div(columns, packed_columns()) + columns;
    const double cost = 1.0 * rows * columns + packing_cost * packed;
    if (cost < least) {
      least = cost;
      best = {down, across};
    }
  }
  return best;
}

}  // namespace photofinish::cpu::blocking
