// Medians by sorting networks, two samples to an instruction, with the work shared between neighbours.
//
// Each row of a window is sorted once, for all the windows that hold it. Two outputs, one above the other,
// have all rows but one in common: those are merged once, and each output adds only its own.
#pragma once

#include "kernels/image/strip.cuh"
#include "operators/sorting_network.hpp"

namespace photofinish::kernels {

template <int Size, int Channels, int Rows, int Warps>
class MedianStencil : public StripStencil<Size / 2, Channels, Border::replicate, Rows, Warps> {
 public:
  static_assert(Rows % 2 == 0, "rows are taken in pairs");

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    uint32_t sorted[strip_pairs][Rows + Size - 1][Size];
#pragma unroll
    for (int y = 0; y < Rows + Size - 1; ++y) {
      const auto row = strip.read(y);
#pragma unroll
      for (int i = 0; i < strip_pairs; ++i) {
        // A sample is the high byte of its half of a word. Whatever lies below it cannot change its rank.
        uint32_t values[Size];
#pragma unroll
        for (int x = 0; x < Size; ++x) {
          values[x] = row.template four<1>(pair_position(i) + (x - Size / 2) * Channels - 1);
        }
        Sorter<Size>::sort(values, sorted[i][y], Exchange());
      }
      if (y < Size || y % 2 == 0) continue;

      uint32_t upper[strip_pairs], lower[strip_pairs];
#pragma unroll
      for (int i = 0; i < strip_pairs; ++i) {
        uint32_t values[shared], merged[shared];
#pragma unroll
        for (int j = 0; j < shared; ++j) values[j] = sorted[i][y - Size + 1 + j / Size][j % Size];
        Sorter<shared, Size>::sort(values, merged, Exchange());
        upper[i] = median_of(merged, sorted[i][y - Size]);
        lower[i] = median_of(merged, sorted[i][y]);
      }
      strip.write(y - Size, join_pairs<1>(upper));
      strip.write(y - Size + 1, join_pairs<1>(lower));
    }
  }

 private:
  static constexpr int shared = (Size - 1) * Size;

  struct Exchange {
    __device__ __forceinline__ void operator()(uint32_t& low, uint32_t& high) const {
      const uint32_t smaller = __vminu2(low, high);
      high = __vmaxu2(low, high);
      low = smaller;
    }
  };

  /// The lower half of the window is some of each sorted list. Of all ways to take it, the right one has
  /// the smallest maximum.
  __device__ __forceinline__ static uint32_t median_of(const uint32_t* merged, const uint32_t* own) {
    constexpr int middle = Size * Size / 2;
    uint32_t median = merged[middle];
#pragma unroll
    for (int i = 0; i < Size; ++i) median = __vminu2(median, __vmaxu2(own[i], merged[middle - 1 - i]));
    return median;
  }
};

}  // namespace photofinish::kernels
