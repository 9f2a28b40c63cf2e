// The schedule of the tuned window kernels: a thread walks down a strip of the image, eight bytes wide.
//
// At memory speed there is time for only a few instructions on each sample. So samples move many to an
// instruction, and what one row has computed stays in registers for the rows below it. A stencil supplies
// the arithmetic and never meets a border or a misaligned row:
//
//   struct Stencil : StripStencil<...> {
//     template <class Strip> __device__ void operator()(const Strip& strip) const;
//   };
//
// Output row y, for strip.write(), is centred on row y + radius of strip.read().
#pragma once

#include "kernels/image/strip_tile.cuh"
#include "operators/window.hpp"

namespace photofinish::kernels {

inline constexpr int strip_bytes = 8;

/// A thread has Rows rows of output, and a block has Warps stacked above each other. To the schedule, each
/// byte of a pixel is a channel.
template <int Radius, int Channels, Border Rule, int Rows, int Warps>
struct StripStencil {
  static constexpr int radius = Radius, rows = Rows, warps = Warps;
  static constexpr int spare_lanes = 0;  ///< At each end of a warp, that only serve their neighbours.
  template <int TileRows, bool Aligned>
  using Tile = StripTile<TileRows, strip_bytes, Radius, Channels, Rule, Aligned>;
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

/// Stores those of eight bytes that fall inside a row. `column` is where the first would go.
__device__ __noinline__ inline void store_clipped(uint8_t* to, uint2 bytes, int column, int row_bytes) {
#pragma unroll
  for (int i = 0; i < strip_bytes; ++i) {
    if (column + i >= 0 && column + i < row_bytes) to[i] = (i < 4 ? bytes.x : bytes.y) >> i % 4 * 8;
  }
}

template <class Tile, bool Aligned>
struct Strip {
  const Tile& tile;
  int first_tile_row;
  int lane;
  uint8_t* out;  ///< This thread's first output.
  int column;
  int row_bytes;
  int rows_left;  ///< None for a lane that stores nothing.

  __device__ __forceinline__ auto read(int row) const { return tile.read(first_tile_row + row, lane); }

  /// The whole warp calls this together.
  __device__ __forceinline__ void write(int row, uint2 bytes) const {
    uint8_t* to = out + row * row_bytes;
    if constexpr (Aligned) {
      if (row < rows_left && column < row_bytes) *reinterpret_cast<uint2*>(to) = bytes;
    } else {
      // Each lane stores the aligned word in which its bytes begin, topped up from the lane to its left.

      const int borrowed = reinterpret_cast<size_t>(to) % strip_bytes;
      const bool far = borrowed > 4;
      const uint32_t left_high = __shfl_up_sync(whole_warp, bytes.y, 1);
      const uint32_t left_low = __shfl_up_sync(whole_warp, bytes.x, 1);
      const uint32_t first = far ? left_low : left_high;
      const uint32_t second = far ? left_high : bytes.x;
      const uint32_t third = far ? bytes.x : bytes.y;
      const int bits = ((far ? 8 : 4) - borrowed) * 8;
      const uint2 word{__funnelshift_rc(first, second, bits), __funnelshift_rc(second, third, bits)};
      const int start = column - borrowed;
      if (row >= rows_left || start >= row_bytes) return;
      if (start >= 0 && start + strip_bytes <= row_bytes) {
        *reinterpret_cast<uint2*>(to - borrowed) = word;
      } else {
        store_clipped(to - borrowed, word, start, row_bytes);
      }
    }
  }
};

/// The lanes that store. Where rows are not aligned, one more on the left only lends its bytes.
template <class Stencil, bool Aligned>
struct StoringLanes {
  static constexpr int first = Stencil::spare_lanes + (Aligned ? 0 : 1);
  static constexpr int end = warp_size - Stencil::spare_lanes;
  static constexpr int bytes = (end - first) * strip_bytes;
};

template <class Stencil, bool Aligned>
__global__ void __launch_bounds__(Stencil::warps* warp_size)
    walk_strips(const GRID_CONSTANT Stencil stencil, const uint8_t* in, uint8_t* out, ImageShape shape) {
  constexpr int block_rows = Stencil::warps * Stencil::rows;
  using Tile = typename Stencil::template Tile<block_rows + 2 * Stencil::radius, Aligned>;
  using Storing = StoringLanes<Stencil, Aligned>;
  __shared__ Tile tile;

  const int left = blockIdx.x * Storing::bytes - Storing::first * strip_bytes;
  const int top = block_row() * block_rows;
  tile.template fetch<Stencil::warps * warp_size>(in, shape, left, top - Stencil::radius);

  const int lane = threadIdx.x % warp_size;
  const int first_row = threadIdx.x / warp_size * Stencil::rows;
  const int rows_left = shape.height - top - first_row;
  if (rows_left <= 0) return;
  const int row_bytes = shape.row_samples();
  const int column = left + lane * strip_bytes;
  uint8_t* first_output = out + row_start(top + first_row, row_bytes) + column;
  const bool stores = lane >= Storing::first && lane < Storing::end;
  stencil(
      Strip<Tile, Aligned>{tile, first_row, lane, first_output, column, row_bytes, stores ? rows_left : 0});
}

template <class Stencil>
void launch_strips(const Stencil& stencil, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  shape = {shape.width, shape.height, shape.channels * shape.sample_bytes()};
  constexpr int threads = Stencil::warps * warp_size;
  constexpr int block_rows = Stencil::warps * Stencil::rows;
  const int row_bytes = shape.row_samples();
  if (row_bytes % 16 == 0) {
    const dim3 grid =
        grid_covering(row_bytes, shape.height, {StoringLanes<Stencil, true>::bytes, block_rows});
    walk_strips<Stencil, true><<<grid, threads, 0, stream>>>(stencil, in, out, shape);
  } else {
    // A row's last bytes may be stored by the lane after the one that computed them.
    const dim3 grid = grid_covering(row_bytes + strip_bytes - 1, shape.height,
                                    {StoringLanes<Stencil, false>::bytes, block_rows});
    walk_strips<Stencil, false><<<grid, threads, 0, stream>>>(stencil, in, out, shape);
  }
}

}  // namespace photofinish::kernels
