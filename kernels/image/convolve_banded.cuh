// A filter as the sum of one banded product for each row of its taps.
//
// Tensor cores are exact only on bytes. So the taps become whole numbers of 24 bits, as many as a float has,
// and each of their three bytes gets a product of its own.
//
// A warp's row is cut into segments of 8 outputs. A segment's inputs, in pieces of 16 bytes, are a row of the
// left matrix, and the band is the right one. A lane then gets two neighbouring outputs in each quarter of
// the row.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/image/banded_product.cuh"
#include "operators/convolve.hpp"

namespace photofinish::kernels {

/// A row of taps as signed bytes. Each seven have a pair of words, whose last byte is zero.
template <int Count>
struct ByteTaps {
  uint32_t words[ceil_div(Count, 7)][2] = {};

  void set(int tap, int value) { words[tap / 7][tap % 7 / 4] |= uint32_t(value & 0xff) << tap % 7 % 4 * 8; }

  /// Those that meet four successive bytes, from `first` bytes after the first tap on.
  template <int Channels>
  __device__ __forceinline__ uint32_t four(int first) const {
    uint32_t taps = 0;
#pragma unroll
    for (int seven = 0; seven < ceil_div(Count, 7); ++seven) {
      uint32_t selector = 0;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const unsigned offset = first + i - 7 * seven * Channels;
        selector |= (offset % Channels == 0 ? min(offset / Channels, 7U) : 7) << 4 * i;
      }
      taps |= __byte_perm(words[seven][0], words[seven][1], selector);
    }
    return taps;
  }
};

template <int Size, int Channels, int Rows, int Warps>
class BandedConvolveStencil : public StripStencil<Size / 2, Channels, Border::reflect_101, Rows, Warps> {
 public:
  static constexpr int reach = Size / 2 * Channels, margin = round_up(reach, 4);
  static constexpr int row_pieces = ceil_div(margin + 8 + reach, 16), pieces = Size * row_pieces;
  /// Each piece takes three registers for its weights.
  static constexpr bool pays = Size >= 5 && pieces <= 33;

  explicit BandedConvolveStencil(const ConvolveTaps& taps) {
    float largest = 0x1p-64F;
    for (const auto& row : taps.weight)
      for (const float weight : row) largest = std::max(largest, std::abs(weight));
    // Three signed bytes reach a little less than 2^23.
    unit_ = std::ldexp(1.F, std::ilogb(largest * 1.01F) - 22);
    for (int y = 0; y < taps.window; ++y) {
      for (int x = 0; x < taps.window; ++x) {
        int whole = std::lrint(taps.weight[y][x] / unit_);
        worst_error_ += 255 * std::abs(taps.weight[y][x] - whole * unit_);
        for (auto& digit : taps_) {
          digit[y].set(x, whole);
          whole = (whole + 128) >> 8;
        }
      }
    }
  }

  /// Not where a small tap stands beside a huge one.
  [[nodiscard]] bool holds_the_taps() const { return worst_error_ < 1.F / 64; }

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    const int group = threadIdx.x % warp_size / 4, member = threadIdx.x % 4;
    const auto position = [&](int piece) { return 16 * (piece % row_pieces) + 4 * member - margin; };
    uint32_t weights[digits][pieces + 1] = {};
#pragma unroll
    for (int i = 0; i < digits * pieces; ++i) {
      const int digit = i % digits, piece = i / digits;
      weights[digit][piece] =
          taps_[digit][piece / row_pieces].template four<Channels>(position(piece) + reach - group);
    }

    __shared__ __align__(8) uint16_t warps_outputs[Warps][Rows][quarters * warp_size];
    auto& outputs = warps_outputs[threadIdx.x / warp_size];
    const int lane = threadIdx.x % warp_size;
#pragma unroll 1
    for (int quarter = 0; quarter < quarters; quarter += 2) {
      // Unrolled, the rows share their loads, as long as there are registers to hold them.
#pragma unroll(pieces <= 14 ? Rows : 1)
      for (int y = 0; y < Rows; ++y) {
        const auto inputs = [&](int piece, int half) {
          if (piece == pieces) return 0U;
          return strip.template read_at<uint32_t>(
              y + piece / row_pieces, (quarter + half) * quarter_bytes + 8 * group + position(piece));
        };
        int sums[digits][4] = {};
#pragma unroll
        for (int piece = 0; piece < pieces; piece += 2) {
          const uint4 left{inputs(piece, 0), inputs(piece, 1), inputs(piece + 1, 0), inputs(piece + 1, 1)};
#pragma unroll
          for (int digit = 0; digit < digits; ++digit)
            add_byte_product<true>(sums[digit], left, {weights[digit][piece], weights[digit][piece + 1]});
        }
#pragma unroll
        for (int half = 0; half < 2; ++half)
          outputs[y][(quarter + half) * warp_size + lane] =
              pick(sample(sums, 2 * half), sample(sums, 2 * half + 1), 0, 4);
      }
    }
    // Each lane takes the outputs that lie in its strip.
    __syncwarp();
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      uint2 bytes;
      memcpy(&bytes, __builtin_assume_aligned(&outputs[y][quarters * lane], 8), sizeof bytes);
      strip.write(y, bytes);
    }
  }

 private:
  static constexpr int digits = 3, quarters = 4, quarter_bytes = warp_size * strip_bytes / quarters;

  __device__ __forceinline__ uint32_t sample(const int (&sums)[digits][4], int i) const {
    const float low = float(sums[0][i] + 256 * sums[1][i]) * unit_;
    return __float_as_uint(round_to_sample_bits(float(sums[2][i]) * (65536 * unit_) + low));
  }

  ByteTaps<Size> taps_[digits][Size];  ///< The lowest byte first.
  float unit_;
  float worst_error_ = 0;  ///< Of an output, from rounding the taps.
};

}  // namespace photofinish::kernels
