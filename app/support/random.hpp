// Seeded random numbers that are the same with every compiler and any number of threads.
#pragma once

#include <cstdint>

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

}  // namespace photofinish
