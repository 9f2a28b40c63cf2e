// A window operator states the arithmetic of one output sample, once, for host and device:
//
//   struct Operator : Reach<1, 1> {
//     using In = ...;  using Out = ...;
//     static constexpr Border border = ...;
//     template <class Window> Out operator()(const Window& at) const;  // at(dx, dy) is a neighbour
//   };
//
// cpu/image/window_loops.hpp and kernels/image/window_*.cuh are the four schedules that run it.
#pragma once

#include <cstddef>
#include <type_traits>

#include "operators/border.hpp"
#include "operators/shapes.hpp"

namespace photofinish {

/// How far a window reaches from its centre. Where the compiler knows that, it can unroll the loops.
template <int X, int Y>
struct Reach {
  static constexpr int radius_x = X;
  static constexpr int radius_y = Y;
  static constexpr int most_rows = 2 * Y + 1;
};

struct AnyReach {
  int radius_x;
  int radius_y;
  static constexpr int most_rows = 51;
};

/// A window whose every neighbour is in memory: away from the edges, or in a padded tile.
template <class Sample>
struct InnerWindow {
  const Sample* centre;
  int row_samples;
  int channels;

  HOST_DEVICE Sample operator()(int dx, int dy) const {
    return centre[row_start(dy, row_samples) + static_cast<std::ptrdiff_t>(dx) * channels];
  }
};

/// Few windows need this, and inlined for every tap it would dwarf the code for all the others.
template <Border Rule, class Sample>
HOST_DEVICE_CALL Sample sample_at(const Sample* image, ImageShape shape, int sample, int row) {
  return image[row_start(inside<Rule>(row, shape.height), shape.row_samples()) +
               sample_inside<Rule>(sample, shape.width, shape.channels)];
}

/// A window that may hang over an edge.
template <class Sample, Border Rule>
struct EdgeWindow {
  const Sample* image;
  ImageShape shape;
  int sample;
  int row;

  HOST_DEVICE Sample operator()(int dx, int dy) const {
    return sample_at<Rule>(image, shape, sample + dx * shape.channels, row + dy);
  }
};

/// Calls `use` with the first of First, First + Step, ..., Last that is at least `value`, as a compile-time
/// constant, so that loops over a window or a tile can be unrolled.
template <int First, int Last, int Step = 1, class Use>
void with_constant(int value, const Use& use) {
  if constexpr (First < Last) {
    if (value > First) return with_constant<First + Step, Last, Step>(value, use);
  }
  use(std::integral_constant<int, First>{});
}

template <class Use>
void with_channels(ImageShape shape, const Use& use) {
  with_constant<1, 3, 2>(shape.channels, use);
}

}  // namespace photofinish
