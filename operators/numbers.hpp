// The types that a matrix may hold: float, double, Bfloat16 and Half.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "operators/same_bits.hpp"

namespace photofinish {

/// The upper half of a float: the same range, and 8 significant bits.
struct Bfloat16 {
  std::uint16_t bits;

  Bfloat16() = default;

  /// Rounds to the nearest, and ties to even.
  HOST_DEVICE explicit Bfloat16(float value) {
    const auto wide = same_bits<std::uint32_t>(value);
    const bool not_a_number = (wide & 0x7fffffff) > 0x7f800000;
    bits = not_a_number ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }

  HOST_DEVICE operator float() const {  // Implicit, since nothing is lost.
    return same_bits<float>(std::uint32_t{bits} << 16);
  }
};

/// CUDA's __half, for a host without CUDA: a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  std::uint16_t bits;

  Half() = default;

  /// Rounds to the nearest, and ties to even.
  HOST_DEVICE explicit Half(float value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const auto size = same_bits<std::int32_t>(value) & 0x7fffffff;
    // Added to 2^13 times its own power of two, a float is rounded to 10 bits of fraction. Its leading 1 then
    // lands in the exponent's bits, as does a carry from rounding.
    const int exponent = std::clamp(size >> 23, 127 - 14, 127 + 16);
    const std::int32_t large = (exponent + 13) << 23;
    const int fraction = same_bits<std::int32_t>(same_bits<float>(size) + same_bits<float>(large)) - large;
    const int magnitude = std::min((exponent - (127 - 14)) * 1024 + fraction, 0x7c00);
    bits = magnitude | (size > 0x7f800000 ? 0x7fff : 0) | (same_bits<std::uint32_t>(value) >> 16 & 0x8000);
#endif
  }

  HOST_DEVICE operator float() const {  // Implicit, since nothing is lost.
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t size = bits & 0x7fffU;
    const float finite = same_bits<float>(size << 13) * 0x1p112F;  // The exponents differ by 127 - 15.
    return same_bits<float>(same_bits<std::uint32_t>(finite) | (size >= 0x7c00 ? 0x7f800000 : 0) |
                            (bits & 0x8000U) << 16);
#endif
  }
};

/// The type in which products of T are summed.
template <class T>
using SumOf = std::conditional_t<std::is_same_v<T, double>, double, float>;

}  // namespace photofinish
