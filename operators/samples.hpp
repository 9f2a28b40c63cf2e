// The types that an image's samples may have: 8 bits, 16 bits, or a float.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "operators/shapes.hpp"

namespace photofinish {

template <class T>
inline constexpr bool is_float = std::is_same_v<T, float>;

/// White. A float may be more, or negative.
template <class T>
inline constexpr T brightest = is_float<T> ? T{1} : static_cast<T>((1ULL << 8 * sizeof(T)) - 1);

/// Rounded half to even, and held to the type's range.
template <class T>
HOST_DEVICE T saturated(float value) {
  if constexpr (is_float<T>) {
    return value;
  } else {
    // Floats from 2^23 up are whole numbers, so the addition rounds, and leaves the sample in the lowest
    // bits.
    const float positive = value > 0 ? value : 0;
    return static_cast<T>(static_cast<int>((positive < brightest<T> ? positive : brightest<T>)+0x1p23F));
  }
}

/// Calls `use` with a zero of the type of the image's samples, which has more than 8 bits.
template <class Use>
auto with_deep_sample(ImageShape shape, const Use& use) {
  return shape.depth == Depth::u16 ? use(std::uint16_t{}) : use(float{});
}

/// The same for any image.
template <class Use>
auto with_sample(ImageShape shape, const Use& use) {
  return shape.depth == Depth::u8 ? use(std::uint8_t{}) : with_deep_sample(shape, use);
}

/// Images are passed as bytes, whatever their depth.
template <class T>
HOST_DEVICE const T* samples_of(const std::uint8_t* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

template <class T>
HOST_DEVICE T* samples_of(std::uint8_t* bytes) {
  return reinterpret_cast<T*>(bytes);
}

}  // namespace photofinish
