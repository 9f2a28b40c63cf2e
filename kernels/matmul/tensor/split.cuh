// A float as the sum of two halves, which between them hold 22 of its 24 bits and the sign of the rest.
//
// A half spans few powers of two, so each line (a row of A, or a column of B) is first scaled by the power of
// two that puts its largest value just under 2^15. A value 2^17 times smaller then starts to lose bits.
#pragma once

#include "kernels/matmul/tensor/operands.cuh"

namespace photofinish::kernels {

struct __align__(8) Line {
  int exponent;  ///< Its values are those of the planes, times two to this power.
  int lossy;     ///< Its values that the planes do not hold in full: tiny, infinite or NaN.
};

inline constexpr int top_exponent = 14;
inline constexpr int lowest_exponent = -149 - top_exponent;
inline constexpr float smallest_whole_value = 0x1p-3F;  ///< Below this, the low half runs out of exponents.

/// For an exponent from -126 to 127.
__device__ __forceinline__ float power_of_two(int exponent) { return __int_as_float((127 + exponent) << 23); }

/// A matrix in two planes, and its lines.
struct SplitMatrix {
  Half* planes;
  Line* lines;
  int rows, columns;
  int pitch = padded_pitch<Half>(columns);

  [[nodiscard]] HOST_DEVICE Operand<Half, 2> operand() const { return {planes, rows, columns, pitch}; }
};

/// Also clears `doubtful_rows`, which has a flag for each row of C.
void split_operands(const float* a, const float* b, const SplitMatrix& split_a, const SplitMatrix& split_b,
                    bool* doubtful_rows, Stream stream);

/// The sink that undoes the scaling, and keeps the split product from ever being silently wrong.
///
/// In the planes' units, a lossy value is off by at most 2^-25 and meets a factor under 2^15. A sum that is
/// 2^23 times all such errors together has lost nothing. Any other is stored as NaN, for repair_product().
struct Rescaled {
  using Stored = float;
  float* c;
  const Line* rows;
  const Line* columns;
  bool* doubtful_rows;

  __device__ __forceinline__ float finish(float sum, int row, int column) const {
    const auto read = [](const Line* line) {
      return same_bits<Line>(__ldg(reinterpret_cast<const int2*>(line)));
    };
    const Line across = read(rows + row), down = read(columns + column);
    const bool safe = (fabsf(sum) >= 0x1p13F * (float(across.lossy) + float(down.lossy))) & isfinite(sum);
    // In two steps, as ldexpf() would, but with half of each line's exponent in each, which is found once for
    // a line. Only the second can round: a sum that the first makes so small ends as zero.
    const auto step = [](int first, int second) { return power_of_two(max(first + second, -126)); };
    return (safe ? sum : NAN) * step(across.exponent / 2, down.exponent / 2) *
           step(across.exponent - across.exponent / 2, down.exponent - down.exponent / 2);
  }

  __device__ __forceinline__ void note_nan(int row) const { doubtful_rows[row] = true; }
};

/// Computes anew, in plain fp32, each NaN in the doubtful rows of C.
void repair_product(const float* a, const float* b, float* c, MatmulShape shape, const bool* doubtful_rows,
                    Stream stream);

}  // namespace photofinish::kernels
