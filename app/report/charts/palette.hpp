// What each colour stands for, in every chart.
#pragma once

#include "app/record/record.hpp"
#include "app/report/charts/canvas.hpp"

namespace photofinish {

constexpr Colour colour_of(Processor side) { return side == Processor::gpu ? Colour::blue : Colour::orange; }

constexpr Colour library_colour(Processor side) {
  return side == Processor::gpu ? Colour::green : Colour::red;
}

/// Of a GPU variant with its transfers.
constexpr Colour colour_of(HostMemory memory) {
  return memory == HostMemory::pinned ? Colour::sky : Colour::purple;
}

}  // namespace photofinish
