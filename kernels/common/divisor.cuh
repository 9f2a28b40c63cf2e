// A GPU has no instruction that divides integers, and the routine for it takes a hundred cycles. A product
// with the reciprocal, which the host works out beforehand, takes a few.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace photofinish::kernels {

struct Divisor {
  explicit Divisor(int divisor) : value(divisor), reciprocal((std::uint64_t{1} << 63) / divisor + 1) {}

  /// Exact for any int that is not negative.
  [[nodiscard]] __device__ int quotient(int number) const { return __umul64hi(reciprocal, 2U * number); }

  int value;
  std::uint64_t reciprocal;
};

}  // namespace photofinish::kernels
