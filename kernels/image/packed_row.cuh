// A run of image bytes held in registers, four to a word.
//
// Every position passed in must be a constant once loops are unrolled. Each function then folds to a few
// byte permutes; a position known only at run time would push the row out to local memory.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>

namespace photofinish::kernels {

/// Bytes a, b, c and d, lowest first, of the eight in `low` (0-3) and `high` (4-7). One instruction.
__device__ __forceinline__ uint32_t pick(uint32_t low, uint32_t high, int a, int b, int c = 0, int d = 0) {
  return __byte_perm(low, high, a | b << 4 | c << 8 | d << 12);
}

/// Byte `Byte` of each of four words.
template <int Byte>
__device__ __forceinline__ uint32_t collect(const uint32_t* words) {
  return pick(pick(words[0], words[1], Byte, Byte + 4), pick(words[2], words[3], Byte, Byte + 4), 0, 1, 4, 5);
}

template <class To, class From>
__device__ __forceinline__ To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// A thread's own Bytes, at positions from 0, and Halo more on either side.
template <int Bytes, int Halo>
struct PackedRow {
  static_assert(Bytes % 8 == 0 && Halo % 8 == 0);
  static constexpr int words = (Bytes + 2 * Halo) / 4;
  uint32_t word[words];

  /// From an address that is a multiple of 8.
  __device__ __forceinline__ static PackedRow from_aligned(const uint8_t* first) {
    PackedRow row;
#pragma unroll
    for (int i = 0; i < words / 2; ++i) {
      const uint2 pair = reinterpret_cast<const uint2*>(first)[i];
      row.word[2 * i] = pair.x;
      row.word[2 * i + 1] = pair.y;
    }
    return row;
  }

  /// The word that holds a position. One past the halo gives the last, for bytes whose weight is zero.
  __device__ __forceinline__ uint32_t word_at(int position) const {
    return word[min((position + Halo) / 4, words - 1)];
  }

  /// A byte under the exponent of 2^23 is that much more than 2^23. That is quicker than a conversion.
  __device__ __forceinline__ float as_float(int position) const {
    return __uint_as_float(pick(word_at(position), 0x4b000000, (position + Halo) % 4, 4, 4, 7)) - 0x1p23F;
  }

  /// The bytes at `first` and two further on, each widened to half a word.
  __device__ __forceinline__ uint32_t two(int first) const {
    const int at = (first + Halo) % 4;
    const auto within = [&](int position) { return pick(word_at(position), 0, at % 2, 4, at % 2 + 2, 4); };
    return at < 2 ? within(first) : pick(within(first), within(first + 2), 2, 3, 4, 5);
  }

  /// Four successive samples of one channel.
  template <int Channels>
  __device__ __forceinline__ uint32_t four(int first) const {
    static_assert(Channels == 1 || Channels == 3);
    const int at = (first + Halo) % 4;
    const uint32_t w0 = word_at(first), w1 = word_at(first + 4);
    if (Channels == 1) return at == 0 ? w0 : pick(w0, w1, at, at + 1, at + 2, at + 3);
    const uint32_t w2 = word_at(first + 8), w3 = word_at(first + 12);
    if (at < 2) return pick(pick(w0, w1, at, at + 3, at + 6), w2, 0, 1, 2, at + 5);
    if (at == 2) return pick(pick(w0, w1, 2, 5), w2, 0, 1, 4, 7);
    return pick(pick(w0, w1, 3, 6), pick(w2, w3, 1, 4), 0, 1, 4, 5);
  }
};

}  // namespace photofinish::kernels
