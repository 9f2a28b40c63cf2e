// A run of image bytes held in registers, four to a word.
//
// Loading bytes one by one is slow, so a thread loads whole words and takes them apart with __byte_perm,
// which builds a word from any four bytes of two others in one instruction.
//
// Registers cannot be indexed at run time. So every position passed in must be a constant once loops are
// unrolled; otherwise the compiler moves the row out to local memory, which is as slow as global memory.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "operators/same_bits.hpp"

namespace photofinish::kernels {

/// Of a row, for one thread of the tuned window kernels.
inline constexpr int strip_bytes = 8;

/// Number the bytes of `low` 0 to 3, and those of `high` 4 to 7. The result is bytes a, b, c and d, lowest
/// first. So pick(w, 0, 1, 4, 4, 4) is the second byte of w, with zeros above it.
__device__ __forceinline__ uint32_t pick(uint32_t low, uint32_t high, int a, int b, int c = 0, int d = 0) {
  return __byte_perm(low, high, a | b << 4 | c << 8 | d << 12);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 610
/// The P100 alone lacks the instructions that add up products of bytes, so there they are spelt out.
__device__ __forceinline__ uint32_t __dp2a_lo(uint32_t halves, uint32_t bytes, uint32_t sum) {
  return sum + (halves & 0xffff) * (bytes & 0xff) + (halves >> 16) * (bytes >> 8 & 0xff);
}
__device__ __forceinline__ uint32_t __dp2a_hi(uint32_t halves, uint32_t bytes, uint32_t sum) {
  return __dp2a_lo(halves, bytes >> 16, sum);
}
__device__ __forceinline__ uint32_t __dp4a(uint32_t first, uint32_t second, uint32_t sum) {
  return __dp2a_lo(pick(first, 0, 0, 4, 1, 4), second, __dp2a_hi(pick(first, 0, 2, 4, 3, 4), second, sum));
}
#endif

/// Byte `Byte` of each of four words.
template <int Byte>
__device__ __forceinline__ uint32_t collect(const uint32_t* words) {
  return pick(pick(words[0], words[1], Byte, Byte + 4), pick(words[2], words[3], Byte, Byte + 4), 0, 1, 4, 5);
}

/// The `Bytes` bytes for which a thread computes outputs, at positions from 0, and the `Halo` neighbours that
/// a filter needs on either side. Those on the left have negative positions.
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

  /// The word that holds a position. A filter that takes four bytes at a time may ask for some beyond the
  /// halo, which it then multiplies by zero; those get the last word.
  __device__ __forceinline__ uint32_t word_at(int position) const {
    return word[min((position + Halo) / 4, words - 1)];
  }

  /// A byte as a float, without the slow conversion instruction. 0x4b000000 is the float 2^23, whose last bit
  /// is worth exactly 1. With a byte b in its lowest 8 bits it is 2^23 + b, and subtracting 2^23 leaves b.
  __device__ __forceinline__ float as_float(int position) const {
    return __uint_as_float(pick(word_at(position), 0x4b000000, (position + Halo) % 4, 4, 4, 7)) - 0x1p23F;
  }

  /// The bytes at `first` and `first + 2`, in the low and the high half of a word. One 32-bit operation then
  /// works on both, and each has room to grow to 16 bits.
  __device__ __forceinline__ uint32_t two(int first) const {
    const int at = (first + Halo) % 4;
    const auto within = [&](int position) { return pick(word_at(position), 0, at % 2, 4, at % 2 + 2, 4); };
    return at < 2 ? within(first) : pick(within(first), within(first + 2), 2, 3, 4, 5);
  }

  /// Four successive samples of one channel, in one word. In a colour image they lie at `first` and 3, 6 and
  /// 9 bytes further on, which spans three or four words, depending on where in its word `first` is.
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
