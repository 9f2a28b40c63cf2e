// What the choice of a tile needs to know of a card.
#pragma once

#include <algorithm>

namespace photofinish::kernels {

struct CardSize {
  int multiprocessors;
  int block_shared_bytes;           ///< The most that one block may ask for.
  int multiprocessor_shared_bytes;  ///< For all its blocks.
  int reserved_shared_bytes;        ///< What the card itself takes for each block.

  /// The blocks that a multiprocessor holds at once, if its registers allow `most`. Zero if not even one
  /// fits.
  [[nodiscard]] int blocks_that_fit(int shared_bytes, int most) const {
    if (shared_bytes > block_shared_bytes) return 0;
    return std::min(most, multiprocessor_shared_bytes / (shared_bytes + reserved_shared_bytes));
  }
};

}  // namespace photofinish::kernels
