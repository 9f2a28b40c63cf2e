// The loop around a pixel operator. It is inlined, and so compiled for the instruction set of its caller.
#pragma once

#include "cpu/image/image.hpp"

namespace photofinish::cpu {

/// `count` pixels from `first` on, of an image that has `pixels`.
template <class Operator>
[[gnu::always_inline]] inline void apply_to_pixels(const Operator op, const std::uint8_t* in,
                                                   std::uint8_t* out, std::ptrdiff_t pixels,
                                                   std::ptrdiff_t first, std::ptrdiff_t count) {
  const auto* __restrict from = samples_of<typename Operator::In>(in) + first * Operator::inputs;
  auto* __restrict to = samples_of<typename Operator::Out>(out) + first;
#pragma omp simd
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    UNROLLED
    for (int plane = 0; plane < Operator::planes; ++plane)
      to[plane * pixels + x] = op(from + x * Operator::inputs, plane);
  }
}

}  // namespace photofinish::cpu
