// The median of a square window, as cv::medianBlur.
#pragma once

#include "operators/samples.hpp"
#include "operators/sorting_network.hpp"
#include "operators/window.hpp"

namespace photofinish {

inline constexpr int max_median_window = 51;
inline constexpr int max_deep_median_window = 5;  ///< OpenCV has no larger one.
inline constexpr int max_sorted_window = 7;       ///< Beyond it, counting is quicker than sorting.

template <class T, int Size>
struct Median : Reach<Size / 2, Size / 2> {
  using In = T;
  using Out = T;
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
    for (int i = 0; i < count; ++i) values[i] = at(i % Size - Size / 2, i / Size - Size / 2);
    Sorter<count>::sort(values, sorted, Exchange());
    return sorted[count / 2];
  }
};

/// Counts how often each of the 256 levels occurs, and takes the one at which half are counted.
struct CountedMedian : AnyReach {
  using In = std::uint8_t;
  using Out = std::uint8_t;
  static constexpr Border border = Border::replicate;

  template <class Window>
  HOST_DEVICE Out operator()(const Window& at) const {
    std::uint16_t counts[256] = {};  // NOLINT(*-avoid-c-arrays)
    for (int dy = -radius_y; dy <= radius_y; ++dy) {
      for (int dx = -radius_x; dx <= radius_x; ++dx) ++counts[at(dx, dy)];
    }
    int level = 0;
    for (int below = (2 * radius_x + 1) * (2 * radius_y + 1) / 2; below >= int{counts[level]};)
      below -= counts[level++];
    return static_cast<Out>(level);
  }
};

/// Calls `use` with the operator for this window and this image, which has more than 8 bits.
template <class Use>
void with_deep_median(ImageShape shape, int window, const Use& use) {
  with_deep_sample(shape, [&]<class T>(T) { window == 3 ? use(Median<T, 3>()) : use(Median<T, 5>()); });
}

/// The same for any image.
template <class Use>
void with_median(ImageShape shape, int window, const Use& use) {
  if (shape.depth != Depth::u8) return with_deep_median(shape, window, use);
  if (window > max_sorted_window) return use(CountedMedian{{window / 2, window / 2}});
  with_constant<3, max_sorted_window, 2>(window,
                                         [&]<class Size>(Size) { use(Median<std::uint8_t, Size::value>()); });
}

}  // namespace photofinish
