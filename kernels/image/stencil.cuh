// The tuned window kernels: a thread walks down a strip of the image, eight bytes wide.
//
// At memory speed there is time for only a few instructions on each sample. So samples move many to an
// instruction, and what one row has computed stays in registers for the rows below it. A stencil supplies
// the arithmetic and never meets a border or a misaligned row:
//
//   struct Stencil : StripStencil<...> {
//     template <class Strip> __device__ void operator()(const Strip& strip) const;
//   };
//
// Output row y, for strip.write(), is centred on row y + radius of strip.read(). strips.cuh runs a stencil.
#pragma once

#include "kernels/image/strip_tile.cuh"
#include "operators/window.hpp"

namespace photofinish::kernels {

/// A thread has Rows rows of output, and a block has Warps stacked above each other. To the schedule, each
/// byte of a pixel is a channel.
template <int Radius, int Channels, Border Rule, int Rows, int Warps>
struct StripStencil {
  static constexpr int radius = Radius, channels = Channels, rows = Rows, warps = Warps;
  static constexpr Border border = Rule;
  static constexpr int lanes = warp_size;  ///< Of a warp, that have a strip.
  static constexpr int spare_lanes = 0;    ///< At each end of a warp, that only serve their neighbours.
  static constexpr int inputs_each = 1;    ///< Of the image, for each byte of the output.
  /// Whether it does better with no tile: see register_strips.cuh.
  static constexpr bool fits_registers = false;
  /// How few are enough on aligned rows, so that the compiler spends registers on loads. Zero leaves it free.
  static constexpr int blocks_per_sm = 0;
  /// Whether a thread does so little that, on unaligned rows, it mostly waits for its tile.
  static constexpr bool is_brief = false;
  template <int TileRows, bool Aligned>
  using Tile = StripTile<TileRows, Radius, Channels, Rule, Aligned>;
};

/// A strip made of two functions.
template <class Read, class Write>
struct StripOf {
  Read read;
  Write write;

  __device__ StripOf(Read reader, Write writer) : read(reader), write(writer) {}
};

/// A stencil that works on two samples at once takes those at 0 and 2, 1 and 3, 4 and 6, and 5 and 7.
inline constexpr int strip_pairs = strip_bytes / 2;

__device__ constexpr int pair_position(int pair) { return pair / 2 * 4 + pair % 2; }

/// Back in order, from the low (0) or the high (1) byte of each half of a word.
template <int Byte>
__device__ __forceinline__ uint2 join_pairs(const uint32_t* pairs) {
  return {pick(pairs[0], pairs[1], Byte, Byte + 4, Byte + 2, Byte + 6),
          pick(pairs[2], pairs[3], Byte, Byte + 4, Byte + 2, Byte + 6)};
}

}  // namespace photofinish::kernels
