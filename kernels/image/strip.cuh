// The schedule of the tuned window kernels: a thread walks down a strip of the image, eight bytes wide.
//
// At memory speed there is time for only a few instructions on each sample. So samples move many to an
// instruction, and what one row has computed stays in registers for the rows below it. A stencil supplies
// the arithmetic and never meets a border or a misaligned row:
//
//   struct Stencil {
//     static constexpr int radius, channels;  static constexpr Border border;
//     static constexpr int rows, warps;  // A thread's output rows, and the warps stacked in a block.
//     template <class Strip> __device__ void operator()(const Strip& strip) const;
//   };
//
// Output row y, for strip.write(), is centred on row y + radius of strip.read().
#pragma once

#include "kernels/image/strip_tile.cuh"

namespace photofinish::kernels {

inline constexpr int strip_bytes = 8;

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
  int rows_left;

  __device__ __forceinline__ auto read(int row) const { return tile.read(first_tile_row + row, lane); }

  /// The whole warp calls this together.
  __device__ __forceinline__ void write(int row, uint2 bytes) const {
    uint8_t* to = out + row * row_bytes;
    if constexpr (Aligned) {
      if (row < rows_left && column < row_bytes) *reinterpret_cast<uint2*>(to) = bytes;
    } else {
      // Each lane stores the aligned word in which its bytes begin, topped up from the lane to its left.
      // Lane 0 is there only to serve lane 1.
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
      if (lane == 0 || row >= rows_left || start >= row_bytes) return;
      if (start >= 0 && start + strip_bytes <= row_bytes) {
        *reinterpret_cast<uint2*>(to - borrowed) = word;
      } else {
        store_clipped(to - borrowed, word, start, row_bytes);
      }
    }
  }
};

/// The bytes of each row that a block stores.
template <bool Aligned>
inline constexpr int strip_block_bytes = (Aligned ? warp_size : warp_size - 1) * strip_bytes;

template <class Stencil, bool Aligned>
__global__ void __launch_bounds__(Stencil::warps* warp_size)
    walk_strips(const __grid_constant__ Stencil stencil, const uint8_t* in, uint8_t* out, ImageShape shape) {
  constexpr int block_rows = Stencil::warps * Stencil::rows;
  using Tile = StripTile<block_rows + 2 * Stencil::radius, strip_bytes, Stencil::radius, Stencil::channels,
                         Stencil::border, Aligned>;
  __shared__ Tile tile;

  const int left = blockIdx.x * strip_block_bytes<Aligned> - (Aligned ? 0 : strip_bytes);
  const int top = block_row() * block_rows;
  tile.template fetch<Stencil::warps * warp_size>(in, shape, left, top - Stencil::radius);

  const int lane = threadIdx.x % warp_size;
  const int first_row = threadIdx.x / warp_size * Stencil::rows;
  const int rows_left = shape.height - top - first_row;
  if (rows_left <= 0) return;
  const int row_bytes = shape.row_samples();
  const int column = left + lane * strip_bytes;
  uint8_t* first_output = out + row_start(top + first_row, row_bytes) + column;
  stencil(Strip<Tile, Aligned>{tile, first_row, lane, first_output, column, row_bytes, rows_left});
}

template <class Stencil>
void launch_strips(const Stencil& stencil, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  constexpr int threads = Stencil::warps * warp_size;
  constexpr int block_rows = Stencil::warps * Stencil::rows;
  const int row_bytes = shape.row_samples();
  if (row_bytes % 16 == 0 && is_aligned(in, 16) && is_aligned(out, 16)) {
    const dim3 grid = grid_covering(row_bytes, shape.height, {strip_block_bytes<true>, block_rows});
    walk_strips<Stencil, true><<<grid, threads, 0, stream>>>(stencil, in, out, shape);
  } else {
    // A row's last bytes may be stored by the lane after the one that computed them.
    const dim3 grid =
        grid_covering(row_bytes + strip_bytes - 1, shape.height, {strip_block_bytes<false>, block_rows});
    walk_strips<Stencil, false><<<grid, threads, 0, stream>>>(stencil, in, out, shape);
  }
}

}  // namespace photofinish::kernels
