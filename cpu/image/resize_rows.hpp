// The tuned resize, one output row at a time, so that other stages can feed it and follow it in the L1 cache.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/threads.hpp"
#include "operators/resize.hpp"

namespace photofinish::cpu {

class RowSource {
 public:
  virtual ~RowSource() = default;
  /// It stays valid until a row that is not its neighbour is asked for.
  virtual const std::uint8_t* row(int y) = 0;
  /// Where that row is, for a prefetch. Null if it has yet to be computed.
  [[nodiscard]] virtual const std::uint8_t* place_of(int y) const = 0;
};

/// One thread's progress through a resize.
struct RowResizer {
  Resize resize;
  Range columns;                     ///< Of the output: those that are wanted.
  std::span<const std::byte> picks;  ///< From plan_picks(). Empty for rows that are too short.
  std::array<std::byte*, 2> lines;   ///< Of line_bytes() each, for an even row and an odd one.
  std::array<int, 2> held{-1, -1};
};

void resize_row(RowResizer& resizer, RowSource& source, int y, std::uint8_t* out);

}  // namespace photofinish::cpu
