// A float as the sum of two halves, which between them hold 22 of its 24 bits and the sign of the rest.
//
// A half spans few powers of two, so each line (a row of A, or a column of B) is first scaled by the power of
// two that puts its largest value just under 2^15. A value 2^17 times smaller then starts to lose bits.
#pragma once

#include "kernels/matmul/tensor/operands.cuh"

namespace photofinish::kernels {

struct Line {
  int exponent;  ///< Its values are those of the planes, times two to this power.
  int lossy;     ///< Its values that the planes do not hold in full: tiny, infinite or NaN.
};

inline constexpr int top_exponent = 14;
inline constexpr int lowest_exponent = -149 - top_exponent;
inline constexpr float smallest_whole_value = 0x1p-3F;  ///< Below this, the low half runs out of exponents.

/// A matrix in two planes, and its lines.
struct SplitMatrix {
  Half* planes;
  Line* lines;
  int rows, columns;
  int pitch = padded_pitch<Half>(columns);

  [[nodiscard]] HOST_DEVICE Operand<Half, 2> operand() const { return {planes, rows, columns, pitch}; }
};

void split_operands(const float* a, const float* b, const SplitMatrix& split_a, const SplitMatrix& split_b,
                    Stream stream);

/// Computes anew, in plain fp32, each element of C that lossy values may have harmed.
void repair_product(const float* a, const float* b, float* c, MatmulShape shape, const Line* rows,
                    const Line* columns, Stream stream);

}  // namespace photofinish::kernels
