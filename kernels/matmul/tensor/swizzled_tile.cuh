// A tile in shared memory whose 16-byte pieces are permuted within each row, by an exclusive or with its
// number.
//
// The rows that a warp reads together then lie in different banks. Padding the rows would do that too, but
// cp.async is only at its fastest where a line of the cache lands in one line of shared memory.
#pragma once

#include <type_traits>

#include "kernels/common/grid.cuh"

namespace photofinish::kernels {

/// A warp reads either one piece of each of 8 rows, with ldmatrix, or two pieces of each of 4.
template <class Number, int Rows, int Columns, int RowsTogether>
class SwizzledTile {
 public:
  static constexpr int rows = Rows, columns = Columns;

  /// `own` differs between threads, and `step` is known to the compiler. The step's row is a multiple of
  /// RowsTogether, and its column has no bit in common with `own`'s.
  __device__ __forceinline__ Number* at(int2 own, int2 step) {
    const unsigned y = own.y;
    const unsigned pieces = row_bytes == 64 ? y / 2 % 4 : y % RowsTogether * (8 / RowsTogether);
    const unsigned first = y * row_bytes + (own.x * size ^ 16 * pieces);
    return reinterpret_cast<Number*>(bytes_ + (first ^ step.x * size % 128) + step.x * size / 128 * 128 +
                                     step.y * row_bytes);
  }

 private:
  static constexpr unsigned size = sizeof(Number), row_bytes = Columns * size;
  static_assert(row_bytes % 128 == 0 || (row_bytes == 64 && RowsTogether == 8));

  __align__(128) unsigned char bytes_[Rows * row_bytes];
};

}  // namespace photofinish::kernels
