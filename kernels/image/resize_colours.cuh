// Colour bytes, one output pixel to a thread. Its two neighbours in a row are six bytes side by side, which
// come in whole words. A warp's outputs then leave in whole words too, each topped up from the next lane.
#pragma once

#include "kernels/image/frames.cuh"
#include "kernels/image/image_words.cuh"
#include "kernels/image/packed_row.cuh"
#include "kernels/image/prefetch.cuh"
#include "operators/resize.hpp"

namespace photofinish::kernels {

inline bool suits_colours(const Resize& resize) {
  return resize.in.depth == Depth::u8 && resize.in.channels == 3;
}

inline constexpr int colour_threads = 64, colour_rows = 6;

/// With WholeRows, each input row starts on a word, so that a thread shifts all its rows alike.
template <bool WholeRows>
__global__ void __launch_bounds__(colour_threads, 16)
    blend_colours(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, Resize resize,
                  Prefetch prefetch) {
  prefetch.start(in);
  in += frame_start(resize.in), out += frame_start(resize.out);
  const int x = blockIdx.x * colour_threads + threadIdx.x, top = block_row(resize.out) * colour_rows;
  const int width = resize.out.width, lane = threadIdx.x % warp_size;
  // In the last column the second neighbour has no weight, so whatever follows the first will do.
  const Blend columns = resize.across.at(min(x, width - 1));
  const uint32_t weights = (256 - columns.weight) | columns.weight << 16;
  const Blend lanes_rows = resize.down.at(top + lane);
  const ImageWords<WholeRows> words(in, resize.in.samples());
  const unsigned left = words.skew() + 3 * columns.first;
  const auto pairs_in = [&](const auto& source, int row, int y) {
    const unsigned start = __shfl_sync(whole_warp, row * (3U * resize.in.width / (WholeRows ? 4 : 1)), y);
    const unsigned first = WholeRows ? left : start + left;
    const auto word = [&](int i) { return source(first / 4 + (WholeRows ? start : 0), i); };
    const uint32_t low = __funnelshift_r(word(0), word(1), first * 8);
    const uint32_t high = __funnelshift_r(word(1), word(2), first * 8);
    return uint2{pick(low, high, 0, 3, 1, 4), pick(low, high, 2, 5)};
  };
  const auto across = [&](uint2 pairs, int channel) {
    return channel == 1 ? __dp2a_hi(weights, pairs.x, 128U)
                        : __dp2a_lo(weights, channel == 0 ? pairs.x : pairs.y, 128U);
  };

  uint32_t results[colour_rows];
  const auto blend_rows = [&](const auto& source) {
#pragma unroll
    for (int y = 0; y < colour_rows; ++y) {
      const uint2 upper = pairs_in(source, lanes_rows.first, y),
                  lower = pairs_in(source, lanes_rows.second, y);
      const int weight = __shfl_sync(whole_warp, lanes_rows.weight, y);
      uint32_t sums[3];  // The 128 in each first blend becomes the half that rounds.
#pragma unroll
      for (int i = 0; i < 3; ++i) sums[i] = across(upper, i) * (256 - weight) + across(lower, i) * weight;
      results[y] = pick(pick(sums[0], sums[1], 2, 6), sums[2], 0, 1, 6);
    }
  };
  // Only near the image's end need the words be checked. Elsewhere three share one address.
  if (row_start(resize.in.height - 1 - __shfl_sync(whole_warp, lanes_rows.second, colour_rows - 1),
                resize.in.width) >= 4) {
    blend_rows([&](unsigned first, int i) { return __ldg(words.unchecked(first) + i); });
  } else {
    blend_rows([&](unsigned first, int i) { return words[first + i]; });
  }

  const int rows = x < width ? resize.out.height - top : 0;
  uint8_t* to = out + 3 * (row_start(top, width) + x);
  if (width % 4 != 0) {
#pragma unroll
    for (int y = 0; y < colour_rows; ++y, to += 3 * width) {
      for (int i = 0; i < 3 && y < rows; ++i) to[i] = results[y] >> 8 * i;
    }
    return;
  }
  // Four pixels are three words, so the fourth lane of each four has none to store.
  const int nth = lane % 4, own_rows = nth < 3 ? rows : 0;
#pragma unroll
  for (int y = 0; y < colour_rows; ++y) {
    const uint32_t word =
        __byte_perm(results[y], __shfl_down_sync(whole_warp, results[y], 1), 0x654210 >> 4 * nth);
    if (y < own_rows) reinterpret_cast<uint32_t*>(to + nth)[y * (width / 4 * 3)] = word;
  }
}

}  // namespace photofinish::kernels
