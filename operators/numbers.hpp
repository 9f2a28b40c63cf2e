// The types that a matrix may hold: float, double and Bfloat16.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "operators/shapes.hpp"

namespace photofinish {

/// The upper half of a float: the same range, and 8 significant bits.
struct Bfloat16 {
  std::uint16_t bits;

  Bfloat16() = default;

  /// Rounds to the nearest, and ties to even.
  HOST_DEVICE explicit Bfloat16(float value) {
    std::uint32_t wide = 0;
    std::memcpy(&wide, &value, sizeof wide);
    const bool not_a_number = (wide & 0x7fffffff) > 0x7f800000;
    bits = not_a_number ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }

  HOST_DEVICE operator float() const {  // Implicit, since nothing is lost.
    const std::uint32_t wide = std::uint32_t{bits} << 16;
    float value = 0;
    std::memcpy(&value, &wide, sizeof value);
    return value;
  }
};

/// The type in which products of T are summed.
template <class T>
using SumOf = std::conditional_t<std::is_same_v<T, double>, double, float>;

}  // namespace photofinish
