// The C++ type of a buffer's values.
#pragma once

#include <cstdint>

#include "operators/numbers.hpp"
#include "photofinish/detail/spec.hpp"

namespace photofinish {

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

/// A buffer's values as rows of pixels. A 1-D buffer is a single row, and a struct's bytes are channels.
struct BufferShape {
  explicit BufferShape(const detail::BufferSpec& buffer)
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
