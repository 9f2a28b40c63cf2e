// A wide blur as two banded products, for a patch of 16×16 samples at a time.
//
// The first leaves its sums in the very lanes that need them for the second. They have 16 bits, so their low
// and their high bytes each get a product.
#pragma once

#include "kernels/image/banded_product.cuh"
#include "kernels/image/blur_rounding.cuh"
#include "operators/blur.hpp"

namespace photofinish::kernels {

/// Radius is 8 or 16. A narrower window runs with zeros at both ends. Every tap must fit a byte.
template <int Radius, int Channels, int Warps, class Rounding>
class BandedBlurStencil : public StripStencil<Radius, Channels, Border::reflect_101, 16, Warps> {
 public:
  BandedBlurStencil(const BlurTaps& taps, Rounding rounding) : rounding_(rounding) {
    for (int i = 0; i < taps.window; ++i) {
      across_.set((i + Radius - taps.window / 2) * Channels, taps.weight[i]);
      down_.set(i + Radius - taps.window / 2, taps.weight[i]);
    }
  }

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    // The padding puts eight rows in different banks.
    __shared__ __align__(8) uint32_t outputs[Warps][side][(width + 16) / 4];
    auto& output = outputs[threadIdx.x / warp_size];
    const Bands bands = find_bands();
#pragma unroll 4
    for (int x = 0; x < width; x += side) {
      const uint2 words = blur_patch(strip, bands, x);
      output[group()][x / 4 + member()] = words.x;
      output[group() + 8][x / 4 + member()] = words.y;
    }
    __syncwarp();
#pragma unroll
    for (int y = 0; y < side; ++y) {
      const uint32_t* own = &output[y][threadIdx.x % warp_size * 2];
      strip.write(y, {own[0], own[1]});
    }
  }

 private:
  static constexpr int side = 16, width = warp_size * strip_bytes, reach = Radius * Channels;
  static constexpr int steps_across = ceil_div(side + 2 * reach, 32),
                       steps_down = ceil_div(side + 2 * Radius, 32);

  __device__ static int group() { return threadIdx.x % warp_size / 4; }
  __device__ static int member() { return threadIdx.x % 4; }

  /// Taps as bytes. Each lane takes one word, and the lanes after the last stand for the zeros at both ends.
  template <int Bytes>
  struct Line {
    static constexpr int count = ceil_div(Bytes, 4);
    static_assert(count <= warp_size - 4);
    uint32_t words[count] = {};

    void set(int position, uint32_t tap) { words[position / 4] |= tap << position % 4 * 8; }

    /// From a position of -16 to 124 on. The whole warp calls this together. A shuffle takes its lane
    /// modulo 32, so a negative position finds zeros too.
    __device__ __forceinline__ uint32_t four(int position) const {
      // Lanes that index a parameter differently take turns, so here all read each word.
      uint32_t own = 0;
#pragma unroll
      for (int i = 0; i < count; ++i) own = threadIdx.x % warp_size == i ? words[i] : own;
      const auto word = [&](int nth) { return __shfl_sync(whole_warp, own, nth); };
      return __funnelshift_r(word(position >> 2), word((position >> 2) + 1), position * 8);
    }
  };

  /// This lane's share of the left matrices. A sum does not care about the order of its terms, so they come
  /// in that in which the lanes hold the samples.
  struct Bands {
    uint4 across[steps_across], down[steps_down];
  };

  __device__ __forceinline__ Bands find_bands() const {
    Bands bands;
    // With this order of the first product's columns, the second leaves four neighbours in each lane.
    const int column = group() / 2 * 4 + group() % 2;
#pragma unroll
    for (int step = 0; step < steps_across; ++step) {
      const int first = 32 * step + 8 * member() - column;
      bands.across[step] = {across_.four(first), across_.four(first - 2), across_.four(first + 4),
                            across_.four(first + 2)};
    }
    const auto two_pairs = [&](int first) {
      return pick(down_.four(first), down_.four(first + 8), 0, 1, 4, 5);
    };
#pragma unroll
    for (int step = 0; step < steps_down; ++step) {
      const int first = 32 * step + 2 * member() - group();
      bands.down[step] = {two_pairs(first), two_pairs(first - 8), two_pairs(first + 16),
                          two_pairs(first + 8)};
    }
    return bands;
  }

  /// Returns four outputs of each of this lane's two rows.
  template <class Strip>
  __device__ __forceinline__ uint2 blur_patch(const Strip& strip, const Bands& bands, int x) const {
    // For each half of the patch's columns, and each eight rows: two sums, one above the other.
    uint32_t pairs[2][4 * steps_down] = {};
#pragma unroll
    for (int y = 0; y < side + 2 * Radius; y += 8) {
      int sums[4] = {};
#pragma unroll
      for (int step = 0; step < steps_across; ++step)
        add_byte_product<false>(
            sums, bands.across[step],
            strip.template read_at<uint2>(y + group(), x - reach + 32 * step + 8 * member()));
      for (int half = 0; half < 2; ++half) pairs[half][y / 8] = sums[2 * half] + 65536U * sums[2 * half + 1];
    }
    uint32_t totals[2][4];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      int low[4] = {Rounding::start, Rounding::start, Rounding::start, Rounding::start}, high[4] = {};
#pragma unroll
      for (int step = 0; step < steps_down; ++step) {
        const uint32_t* from = &pairs[half][4 * step];
        add_byte_product<false>(low, bands.down[step],
                                {pick(from[0], from[1], 0, 2, 4, 6), pick(from[2], from[3], 0, 2, 4, 6)});
        add_byte_product<false>(high, bands.down[step],
                                {pick(from[0], from[1], 1, 3, 5, 7), pick(from[2], from[3], 1, 3, 5, 7)});
      }
      for (int i = 0; i < 4; ++i) totals[i / 2][2 * half + i % 2] = rounding_(low[i] + 256 * high[i]);
    }
    return {collect<Rounding::byte>(totals[0]), collect<Rounding::byte>(totals[1])};
  }

  Line<2 * reach + 1> across_;
  Line<2 * Radius + 1> down_;
  Rounding rounding_;
};

}  // namespace photofinish::kernels
