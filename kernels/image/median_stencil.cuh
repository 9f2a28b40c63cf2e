// Medians by sorting networks, two samples to an instruction, with the work shared between neighbours.
//
// Each row of a window is sorted once, for all the windows that hold it. Two outputs, one above the other,
// have all rows but one in common: those are merged once, and each output adds only its own.
#pragma once

#include "kernels/image/pair_sorter.cuh"
#include "kernels/image/strips.cuh"

namespace photofinish::kernels {

template <int Size, int Channels, int Rows, int Warps, int Unroll = Rows>
class MedianStencil : public StripStencil<Size / 2, Channels, Border::replicate, Rows, Warps> {
 public:
  static_assert(Rows % 2 == 0, "rows are taken in pairs");
  static constexpr bool fits_registers = Size == 3;

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    Windows windows[strip_pairs];
    const auto take_two_rows = [&](int y, const auto& then) {
      const auto upper = strip.read(y), lower = strip.read(y + 1);
#pragma unroll
      for (int i = 0; i < strip_pairs; ++i) {
        move_down(windows[i], upper, lower, pair_position(i));
        then(i);
      }
    };
#pragma unroll
    for (int y = 0; y < Size - 1; y += 2) take_two_rows(y, [](int) {});
    // A long strip, all unrolled, would outgrow the cache for instructions.
#pragma unroll(Unroll)
    for (int y = 0; y < Rows; y += 2) {
      uint32_t upper[strip_pairs], lower[strip_pairs];
      take_two_rows(y + Size - 1, [&](int i) { find_medians(windows[i], upper[i], lower[i]); });
      strip.write(y, join_pairs<1>(upper));
      strip.write(y + 1, join_pairs<1>(lower));
    }
  }

 private:
  static constexpr int common = (Size - 1) * Size;

  /// Two windows, one above the other.
  struct Windows {
    uint32_t rows[Size + 1][Size] = {};  ///< Each sorted.
    uint32_t merged[common] = {};        ///< The rows that both have, sorted two by two.
  };

  template <class Row>
  __device__ __forceinline__ void move_down(Windows& windows, const Row& upper, const Row& lower,
                                            int position) const {
#pragma unroll
    for (int i = 0; i < (Size - 1) * Size; ++i)
      windows.rows[i / Size][i % Size] = windows.rows[i / Size + 2][i % Size];
#pragma unroll
    for (int i = 0; i < common - 2 * Size; ++i) windows.merged[i] = windows.merged[i + 2 * Size];
    // A sample is the high byte of its half of a word. Whatever lies below it cannot change its rank.
    uint32_t values[2 * Size];
#pragma unroll
    for (int i = 0; i < 2 * Size; ++i)
      values[i] =
          (i < Size ? upper : lower).template four<1>(position + (i % Size - Size / 2) * Channels - 1);
    sorter_.sort<Size>(values, windows.rows[Size - 1]);
    sorter_.sort<Size>(values + Size, windows.rows[Size]);
#pragma unroll
    for (int i = 0; i < 2 * Size; ++i) values[i] = windows.rows[Size - 2 + i / Size][i % Size];
    Sorter<2 * Size, Size>::sort(values, windows.merged + common - 2 * Size, sorter_);
  }

  __device__ __forceinline__ void find_medians(const Windows& windows, uint32_t& upper,
                                               uint32_t& lower) const {
    if constexpr (Size == 3) {
      // Of three sorted rows, it is the median of the largest low, the median middle and the smallest high.
      const uint32_t *a = windows.rows[1], *b = windows.rows[2];
      const auto with = [&](const uint32_t* own) {
        return sorter_.median(__vimax3_u16x2(a[0], b[0], own[0]), __vimin3_u16x2(a[2], b[2], own[2]),
                              sorter_.median(a[1], b[1], own[1]));
      };
      upper = with(windows.rows[0]), lower = with(windows.rows[3]);
    } else {
      uint32_t values[common], sorted[common];
#pragma unroll
      for (int i = 0; i < common; ++i) values[i] = windows.merged[i];
      Sorter<common, 2 * Size>::sort(values, sorted, CompareTwice());
      upper = median_of(sorted, windows.rows[0]), lower = median_of(sorted, windows.rows[Size]);
    }
  }

  /// The lower half of the window is some of each sorted list. Of all ways to take it, the right one has
  /// the smallest maximum.
  __device__ __forceinline__ static uint32_t median_of(const uint32_t* merged, const uint32_t* own) {
    constexpr int middle = Size * Size / 2;
    uint32_t median = merged[middle];
#pragma unroll
    for (int i = 0; i < Size; ++i) median = __vminu2(median, __vmaxu2(own[i], merged[middle - 1 - i]));
    return median;
  }

  PairSorter sorter_;
};

}  // namespace photofinish::kernels
