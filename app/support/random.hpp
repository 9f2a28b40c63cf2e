// Seeded random numbers that are the same with every compiler and any number of threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "app/support/bytes.hpp"
#include "operators/numbers.hpp"

namespace photofinish {

/// The `index`th number of a seed's sequence, by Steele, Lea and Flood's SplitMix64.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Uniform in (0, 1).
constexpr double random_unit(std::uint64_t seed, std::uint64_t index) {
  return (static_cast<double>(random_bits(seed, index) >> 12) + 0.5) * 0x1p-52;
}

inline void fill_with_random_bits(Bytes bytes, std::uint64_t seed) {
#pragma omp parallel for
  for (std::size_t i = 0; i < bytes.size(); i += 8) {
    const std::uint64_t word = random_bits(seed, i / 8);
    std::memcpy(&bytes[i], &word, std::min<std::size_t>(8, bytes.size() - i));
  }
}

/// Floating-point values, uniform between -1 and 1.
template <class T>
void fill_signed_units(T* values, std::size_t count, std::uint64_t seed) {
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) values[i] = T(static_cast<SumOf<T>>(2 * random_unit(seed, i) - 1));
}

}  // namespace photofinish
