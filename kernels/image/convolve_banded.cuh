// A filter as the sum of one banded product for each row of its taps.
//
// Tensor cores are exact only on bytes. So the taps become whole numbers of 24 bits, as many as a float has,
// and each of their three bytes gets a product of its own.
//
// A warp's row is cut into segments of 8 outputs of one channel. A segment's inputs, in pieces of 16 samples,
// are a row of the left matrix, and the band is the right one. Colours are sorted into channels as they are
// loaded: left mixed, they would fill two thirds of the band with zeros.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/image/banded_product.cuh"
#include "operators/convolve.hpp"

namespace photofinish::kernels {

/// A row of taps as signed bytes. Each seven have a pair of words, whose last byte is zero. Up to four at the
/// end need only one.
template <int Count>
struct ByteTaps {
  uint32_t words[Count / 7 * 2 + ceil_div(Count % 7, 4)] = {};

  void set(int tap, int value) {
    words[tap / 7 * 2 + tap % 7 / 4] |= uint32_t(value & 0xff) << tap % 7 % 4 * 8;
  }

  /// Those that meet four successive samples, from `first` samples after the first tap on.
  __device__ __forceinline__ uint32_t four(int first) const {
    uint32_t taps = 0;
#pragma unroll
    for (int seven = 0; seven < ceil_div(Count, 7); ++seven) {
      uint32_t selector = 0;
#pragma unroll
      for (int i = 0; i < 4; ++i) selector |= min(unsigned(first + i - 7 * seven), 7U) << 4 * i;
      taps |= __byte_perm(words[2 * seven], 7 * seven + 4 < Count ? words[2 * seven + 1] : 0, selector);
    }
    return taps;
  }
};

/// The nth segment of a warp's row.
template <int Channels>
class Segment {
 public:
  static constexpr int count = warp_size / Channels * Channels;

  __device__ explicit Segment(int nth)
      : first_(min(nth, count - 1) / Channels * 8 * Channels),
        channel_(nth % Channels),
        first_output_(nth / Channels * 8 * Channels + channel_) {}

  /// Four of its inputs, from the one at `x` on. That is a multiple of four.
  template <class Strip>
  __device__ __forceinline__ uint32_t read(const Strip& strip, int row, int x) const {
    const auto word = [&](int i) {
      return strip.template read_at<uint32_t>(row, first_ + x * Channels + 4 * i);
    };
    if (Channels == 1) return word(0);
    // Every third of twelve bytes.
    return __byte_perm(__byte_perm(word(0), word(1), 0x630 + 0x111 * channel_ & 0x777), word(2),
                       channel_ == 2 ? 0x7410 : 0x5210 + 0x1000 * channel_);
  }

  __device__ __forceinline__ void write_two(uint8_t* row, int x, uint32_t left, uint32_t right) const {
    uint8_t* to = row + first_output_ + x * Channels;
    if (Channels == 1) {
      *reinterpret_cast<uint16_t*>(to) = pick(left, right, 0, 4);
    } else {
      to[0] = left, to[Channels] = right;
    }
  }

 private:
  int first_, channel_, first_output_;
};

template <int Size, int Channels, int Rows, int Warps>
class BandedConvolveStencil : public StripStencil<Size / 2, Channels, Border::reflect_101, Rows, Warps> {
 public:
  static constexpr int lanes = Segment<Channels>::count;
  static constexpr int reach = Size / 2, margin = round_up(reach, 4);
  static constexpr int row_pieces = ceil_div(margin + 8 + reach, 16), pieces = Size * row_pieces;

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
    uint32_t weights[digits][pieces];
#pragma unroll
    for (int i = 0; i < digits * pieces; ++i) {
      const int digit = i % digits, piece = i / digits;
      weights[digit][piece] = taps_[digit][piece / row_pieces].four(position(piece) + reach - group);
    }

    __shared__ __align__(8) uint8_t warps_outputs[Warps][Rows][round_up(warp_size, Channels) * 8];
    auto& outputs = warps_outputs[threadIdx.x / warp_size];
#pragma unroll 1
    for (int first = 0; first < warp_size; first += 16) {
      const Segment<Channels> segments[]{Segment<Channels>(first + group),
                                         Segment<Channels>(first + 8 + group)};
      // Unrolled, the rows share their loads.
      constexpr int loads = (Rows + Size - 1) * row_pieces;
      uint32_t inputs[loads][2];
#pragma unroll
      for (int i = 0; i < 2 * loads; ++i)
        inputs[i / 2][i % 2] = segments[i % 2].read(strip, i / 2 / row_pieces, position(i / 2));
#pragma unroll
      for (int y = 0; y < Rows; ++y) {
        int sums[digits][4] = {};
        add_window(sums, &inputs[y * row_pieces], weights);
#pragma unroll
        for (int i = 0; i < 2; ++i)
          segments[i].write_two(outputs[y], 2 * member, sample(sums, 2 * i), sample(sums, 2 * i + 1));
      }
    }
    // Each lane takes the outputs that lie in its strip.
    __syncwarp();
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      uint2 bytes;
      memcpy(&bytes, __builtin_assume_aligned(&outputs[y][threadIdx.x % warp_size * strip_bytes], 8),
             sizeof bytes);
      strip.write(y, bytes);
    }
  }

 private:
  static constexpr int digits = 3;

  /// A product takes two pieces, in four successive registers. A piece may be the first of one such pair and
  /// the second of another, and the compiler would copy it for each product. Multiplied by `one_`, which the
  /// compiler cannot know, it is copied once.
  __device__ __forceinline__ void add_window(int (&sums)[digits][4], const uint32_t (*inputs)[2],
                                             const uint32_t (&weights)[digits][pieces]) const {
    const uint32_t one = row_pieces == 1 ? one_ : 1;
#pragma unroll
    for (int i = 0; i < pieces; i += 2) {
#pragma unroll
      for (int digit = 0; digit < digits; ++digit) {
        if (i + 1 == pieces) {
          add_half_byte_product(sums[digit], {inputs[i][0], inputs[i][1]}, weights[digit][i]);
        } else {
          add_byte_product<true>(sums[digit],
                                 {inputs[i][0], inputs[i][1], inputs[i + 1][0] * one, inputs[i + 1][1] * one},
                                 {weights[digit][i], weights[digit][i + 1]});
        }
      }
    }
  }

  /// Added to 1.5 · 2^23, a float is rounded to a whole number, which is then in its last bits.
  __device__ __forceinline__ uint32_t sample(const int (&sums)[digits][4], int i) const {
    constexpr float large = 0x1.8p23F;
    const float units = fmaf(float(sums[2][i]), 65536, float(sums[0][i] + 256 * sums[1][i]));
    return __viaddmin_s32_relu(__float_as_int(fmaf(units, unit_, large)), -__float_as_int(large), 255);
  }

  ByteTaps<Size> taps_[digits][Size];  ///< The lowest byte first.
  uint32_t one_ = 1;
  float unit_;
  float worst_error_ = 0;  ///< Of an output, from rounding the taps.
};

}  // namespace photofinish::kernels
