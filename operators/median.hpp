// The median of a square window, as cv::medianBlur.
#pragma once

#include <cstdint>

#include "operators/sorting_network.hpp"
#include "operators/window.hpp"

namespace photofinish {

inline constexpr int max_median_window = 7;

template <int Size>
struct Median {
  using In = std::uint8_t;
  using Out = std::uint8_t;
  static constexpr int radius_x = Size / 2;
  static constexpr int radius_y = Size / 2;
  static constexpr Border border = Border::replicate;

  struct Exchange {
    HOST_DEVICE void operator()(In& low, In& high) const {
      const In smaller = low < high ? low : high;
      high = low < high ? high : low;
      low = smaller;
    }
  };

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    constexpr int count = Size * Size;
    In values[count];  // NOLINT(*-avoid-c-arrays): device code cannot index a std::array
    In sorted[count];  // NOLINT(*-avoid-c-arrays)
    UNROLLED
    for (int i = 0; i < count; ++i) values[i] = at(i % Size - radius_x, i / Size - radius_y);
    Sorter<count>::sort(values, sorted, Exchange());
    return sorted[count / 2];
  }
};

}  // namespace photofinish
