// Sorts both halves of words at once.
//
// A minimum or a maximum runs on a unit that takes only every other turn, while the unit for multiply-adds
// stands idle. So only the smaller of two is found by comparing. The larger is their sum, less the smaller.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "operators/sorting_network.hpp"

namespace photofinish::kernels {

/// The plain exchange, which is cheaper where only one of its results is used.
struct CompareTwice {
  __device__ __forceinline__ void operator()(uint32_t& low, uint32_t& high) const {
    const uint32_t smaller = __vminu2(low, high);
    high = __vmaxu2(low, high);
    low = smaller;
  }
};

class PairSorter {
 public:
  __device__ __forceinline__ void operator()(uint32_t& low, uint32_t& high) const {
    const uint32_t smaller = __vminu2(low, high);
    high = minus(plus(low, high), smaller);
    low = smaller;
  }

  __device__ __forceinline__ uint32_t median(uint32_t a, uint32_t b, uint32_t c) const {
    (*this)(a, b);
    return __vmaxu2(a, __vminu2(b, c));
  }

  /// Scrambles `values`. Hopper finds the least or the greatest of three in one instruction.
  template <int Count>
  __device__ __forceinline__ void sort(uint32_t* values, uint32_t* sorted) const {
    if constexpr (Count > 5) {
      Sorter<Count>::sort(values, sorted, *this);
    } else {
      sorted[0] = __vimin3_u16x2(values[0], values[1], values[2]);
      sorted[2] = __vimax3_u16x2(values[0], values[1], values[2]);
      sorted[1] = minus(minus(plus(plus(values[0], values[1]), values[2]), sorted[0]), sorted[2]);
    }
    if constexpr (Count == 5) {
      sorted[3] = values[3], sorted[4] = values[4];
      const auto exchange = [&](int low, int high) { (*this)(sorted[low], sorted[high]); };
      exchange(3, 4), exchange(0, 3), exchange(2, 3), exchange(1, 4), exchange(1, 2), exchange(3, 4);
    }
  }

 private:
  __device__ __forceinline__ uint32_t plus(uint32_t a, uint32_t b) const { return b * one_ + a; }
  __device__ __forceinline__ uint32_t minus(uint32_t a, uint32_t b) const { return b * minus_one_ + a; }

  // If the compiler knew these, it would make plain additions of them, which run on the busy unit.
  uint32_t one_ = 1, minus_one_ = ~0U;
};

}  // namespace photofinish::kernels
