// The C++ type of a buffer's values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "operators/numbers.hpp"
#include "photofinish/detail/spec.hpp"

namespace photofinish {

/// CUDA's __half, for a host without CUDA: a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  std::uint16_t bits;

  Half() = default;

  /// Rounds to the nearest, and ties to even.
  explicit Half(float value) {
    const float size = std::abs(value);
    int magnitude = std::isnan(value) ? 0x7fff : 0x7c00;
    if (size < 65520) {
      const int exponent = std::max(std::ilogb(size), -14);
      // The leading 1 of a normal number lands in the exponent's bits, as does a carry from rounding.
      magnitude = (exponent + 14) * 1024 + static_cast<int>(std::rint(std::ldexp(size, 10 - exponent)));
    }
    bits = magnitude | (std::signbit(value) ? 0x8000 : 0);
  }

  operator float() const {  // Implicit, since nothing is lost.
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float size = exponent == 0 ? fraction * 0x1p-24F
                               : (1024 + fraction) * 0x1p-25F * static_cast<float>(1 << exponent);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

inline bool is_floating(detail::ElementType element) {
  return element >= detail::ElementType::f16 && element <= detail::ElementType::f64;
}

/// Calls `visit` with a zero of the element's type. The values of a struct are taken as bytes.
template <class Visit>
auto with_element_type(detail::ElementType element, const Visit& visit) {
  using enum detail::ElementType;
  // clang-format off
  switch (element) {
    case i8: return visit(std::int8_t{});
    case i16: return visit(std::int16_t{});
    case u16: return visit(std::uint16_t{});
    case i32: return visit(std::int32_t{});
    case u32: return visit(std::uint32_t{});
    case i64: return visit(std::int64_t{});
    case u64: return visit(std::uint64_t{});
    case f16: return visit(Half{});
    case bf16: return visit(Bfloat16{});
    case f32: return visit(float{});
    case f64: return visit(double{});
    default: return visit(std::uint8_t{});
  }
  // clang-format on
}

/// A buffer's values as rows of pixels. One with a single side is a single row, and a struct's bytes are
/// channels.
struct Layout {
  explicit Layout(const detail::BufferSpec& buffer)
      : height(buffer.sides.size() > 1 ? buffer.sides[0] : 1),
        width(buffer.sides[buffer.sides.size() > 1 ? 1 : 0]),
        channels(buffer.sides.size() > 2 ? buffer.sides[2] : 1),
        is_image(buffer.element == detail::ElementType::u8 && buffer.sides.size() == 3 &&
                 (channels == 1 || channels == 3)) {
    if (buffer.element == detail::ElementType::other)
      channels *= static_cast<std::int64_t>(buffer.element_bytes);
  }

  [[nodiscard]] std::int64_t values() const { return height * width * channels; }
  [[nodiscard]] std::int64_t x(std::int64_t index) const { return index / channels % width; }
  [[nodiscard]] std::int64_t y(std::int64_t index) const { return index / channels / width; }

  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
  bool is_image;
};

}  // namespace photofinish
