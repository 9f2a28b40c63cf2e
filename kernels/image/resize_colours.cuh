// Colour bytes, one output pixel to a thread. Its two neighbours in a row are six bytes side by side, which
// come in whole words. A warp's outputs then leave in whole words too, each topped up from the next lane.
#pragma once

#include "kernels/image/frames.cuh"
#include "kernels/image/image_words.cuh"
#include "kernels/image/packed_row.cuh"
#include "operators/resize.hpp"

namespace photofinish::kernels {

inline bool suits_colours(const Resize& resize) {
  return resize.in.depth == Depth::u8 && resize.in.channels == 3;
}

inline constexpr int colour_threads = 128, colour_rows = 8;

template <bool WholeWords>
__global__ void __launch_bounds__(colour_threads, 8)
    blend_colours(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, Resize resize) {
  in += frame_start(resize.in), out += frame_start(resize.out);
  const int x = blockIdx.x * colour_threads + threadIdx.x, top = block_row(resize.out) * colour_rows;
  const int width = resize.out.width, lane = threadIdx.x % warp_size;
  // In the last column the second neighbour has no weight, so whatever follows the first will do.
  const Blend columns = resize.across.at(min(x, width - 1));
  const uint32_t weights = (256 - columns.weight) | columns.weight << 16;
  const Blend lanes_rows = resize.down.at(top + lane);
  const ImageWords<WholeWords> words(in, resize.in.samples());
  const auto pairs_in = [&](int row, int y) {
    const unsigned first =
        words.skew() + 3 * (__shfl_sync(whole_warp, unsigned(row * resize.in.width), y) + columns.first);
    const uint32_t middle = words[first / 4 + 1];
    const uint32_t low = __funnelshift_r(words[first / 4], middle, first * 8);
    const uint32_t high = __funnelshift_r(middle, words[first / 4 + 2], first * 8);
    return uint2{pick(low, high, 0, 3, 1, 4), pick(low, high, 2, 5)};
  };
  const auto across = [&](uint2 pairs, int channel) {
    return channel == 1 ? __dp2a_hi(weights, pairs.x, 128U)
                        : __dp2a_lo(weights, channel == 0 ? pairs.x : pairs.y, 128U);
  };

  uint32_t results[colour_rows];
#pragma unroll
  for (int y = 0; y < colour_rows; ++y) {
    const uint2 upper = pairs_in(lanes_rows.first, y), lower = pairs_in(lanes_rows.second, y);
    const int weight = __shfl_sync(whole_warp, lanes_rows.weight, y);
    uint32_t sums[3];  // The 128 in each first blend becomes the half that rounds.
#pragma unroll
    for (int i = 0; i < 3; ++i) sums[i] = across(upper, i) * (256 - weight) + across(lower, i) * weight;
    results[y] = pick(pick(sums[0], sums[1], 2, 6), sums[2], 0, 1, 6);
  }

  // Four pixels are three words, so the fourth lane of each four has none to store.
  const int nth = lane % 4;
  const unsigned selector = 0x654210 >> 4 * nth;
#pragma unroll
  for (int y = 0; y < colour_rows; ++y) {
    const uint32_t word = __byte_perm(results[y], __shfl_down_sync(whole_warp, results[y], 1), selector);
    if (top + y >= resize.out.height || x >= width) continue;
    uint8_t* to = out + 3 * (row_start(top + y, width) + x);
    if (width % 4 != 0) {
      for (int i = 0; i < 3; ++i) to[i] = results[y] >> 8 * i;
    } else if (nth < 3) {
      *reinterpret_cast<uint32_t*>(to + nth) = word;
    }
  }
}

}  // namespace photofinish::kernels
