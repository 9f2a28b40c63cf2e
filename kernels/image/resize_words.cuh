// Grey bytes, four outputs to a thread. Unless the image shrinks to less than half, all their neighbours in a
// row lie within eight bytes. Those come in whole words, one __byte_perm sorts out two outputs' pairs, and
// dp2a blends a pair.
#pragma once

#include "kernels/image/frames.cuh"
#include "kernels/image/image_words.cuh"
#include "kernels/image/packed_row.cuh"
#include "operators/resize.hpp"

namespace photofinish::kernels {

inline bool suits_words(const Resize& resize) {
  return resize.in.depth == Depth::u8 && resize.in.channels == 1 && resize.across.step <= 2;
}

inline constexpr int word_threads = 128, word_rows = 6;

// Saying how few blocks are enough lets the compiler spend registers on having all loads in flight.
template <bool WholeWords>
__global__ void __launch_bounds__(word_threads, 8)
    blend_words(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, Resize resize) {
  in += frame_start(resize.in), out += frame_start(resize.out);
  const int column = 4 * (blockIdx.x * word_threads + threadIdx.x), top = block_row(resize.out) * word_rows;
  const int width = resize.out.width, left = resize.across.at(min(column, width - 1)).first;
  uint32_t weights[4], selectors[2] = {};
#pragma unroll
  for (int x = 0; x < 4; ++x) {
    const Blend blend = resize.across.at(min(column + x, width - 1));
    weights[x] = (256 - blend.weight) | blend.weight << 16;
    selectors[x / 2] |= ((blend.first - left) | (blend.second - left) << 4) << x % 2 * 8;
  }
  const Blend lanes_rows = resize.down.at(top + threadIdx.x % warp_size);

  const ImageWords<WholeWords> words(in, resize.in.samples());
  const auto pairs_in = [&](unsigned row_offset) {
    const unsigned first = words.skew() + row_offset + left;
    const auto word = [&](int i) { return words[first / 4 + i]; };
    const uint32_t low = __funnelshift_r(word(0), word(1), first * 8),
                   high = __funnelshift_r(word(1), word(2), first * 8);
    return uint2{__byte_perm(low, high, selectors[0]), __byte_perm(low, high, selectors[1])};
  };
  const auto across = [&](uint2 pairs, int x) {
    return x % 2 == 0 ? __dp2a_lo(weights[x], x < 2 ? pairs.x : pairs.y, 128U)
                      : __dp2a_hi(weights[x], x < 2 ? pairs.x : pairs.y, 128U);
  };
  uint32_t results[word_rows];
#pragma unroll
  for (int y = 0; y < word_rows; ++y) {
    const uint2 upper = pairs_in(__shfl_sync(whole_warp, lanes_rows.first * resize.in.width, y));
    const uint2 lower = pairs_in(__shfl_sync(whole_warp, lanes_rows.second * resize.in.width, y));
    const int weight = __shfl_sync(whole_warp, lanes_rows.weight, y);
    uint32_t sums[4];  // The 128 in each first blend becomes the half that rounds.
#pragma unroll
    for (int x = 0; x < 4; ++x) sums[x] = across(upper, x) * (256 - weight) + across(lower, x) * weight;
    results[y] = collect<2>(sums);
  }
  if (column >= width) return;
#pragma unroll
  for (int y = 0; y < word_rows; ++y) {
    if (top + y >= resize.out.height) break;
    uint8_t* to = out + row_start(top + y, width) + column;
    if (width % 4 == 0) {
      *reinterpret_cast<uint32_t*>(to) = results[y];
    } else {
#pragma unroll
      for (int x = 0; x < 4; ++x) {
        if (column + x < width) to[x] = results[y] >> 8 * x;
      }
    }
  }
}

}  // namespace photofinish::kernels
