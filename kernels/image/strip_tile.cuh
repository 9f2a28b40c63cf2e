// The shared-memory tile behind a block's strips: fetched 16 bytes at a time, with the border filled in.
//
// Rows of a tightly packed image start at any address. Each is fetched from the aligned address below it and
// keeps that shift in the tile, so that odd widths cost a funnel shift for each word read and nothing more.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/common/grid.cuh"
#include "kernels/image/packed_row.cuh"
#include "operators/border.hpp"

namespace photofinish::kernels {

/// Rows rows of 32 × LaneBytes bytes, with Radius pixels more on either side. Aligned promises that every
/// row of the image starts on a multiple of 16 bytes.
template <int Rows, int LaneBytes, int Radius, int Channels, Border Rule, bool Aligned>
class StripTile {
 public:
  static constexpr int reach = Radius * Channels;
  static constexpr int halo = round_up(reach, 8);
  using Row = PackedRow<LaneBytes, halo>;

  /// All Threads of the block call this. `left` is in bytes; it and `top` may lie outside the image.
  template <int Threads>
  __device__ __forceinline__ void fetch(const uint8_t* image, ImageShape shape, int left, int top) {
    start_copies<Threads>(image, shape, left - margin, top);
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();
    if (left < reach || left + width + reach > shape.row_samples()) {
      fill_side_borders<Threads>(shape, left - margin);
      __syncthreads();
    }
  }

  __device__ __forceinline__ Row read(int row, int lane) const {
    const int first = shift(row) + margin - halo + lane * LaneBytes;
    if constexpr (Aligned) return Row::from_aligned(&bytes_[row][first]);
    Row result;
    const auto* from = reinterpret_cast<const uint32_t*>(&bytes_[row][first & ~3]);
#pragma unroll
    for (int i = 0; i < Row::words; ++i) result.word[i] = __funnelshift_r(from[i], from[i + 1], first * 8);
    return result;
  }

 private:
  static constexpr int chunk = 16;
  static constexpr int width = warp_size * LaneBytes;
  static constexpr int margin = round_up(halo, chunk);
  static constexpr int span = width + 2 * margin;
  static constexpr int pitch = span + (Aligned ? 0 : chunk);

  __device__ int shift(int row) const { return Aligned ? 0 : shifts_[row]; }

  /// A thread keeps to one column of chunks and steps down the rows.
  template <int Threads>
  __device__ __forceinline__ void start_copies(const uint8_t* image, ImageShape shape, int left, int top) {
    constexpr int columns = pitch / chunk;
    constexpr int rows_at_once = Threads / columns;
    static_assert(rows_at_once > 0, "a block needs a thread for each chunk of a row");
    const int column = threadIdx.x % columns * chunk;
    const int first_row = threadIdx.x / columns;
    if (first_row >= rows_at_once) return;

    const int row_bytes = shape.row_samples();
    const auto align = [&](const uint8_t* from, int row) {
      if constexpr (Aligned) return from;
      const int offset = reinterpret_cast<size_t>(from) % chunk;
      if (column == 0) shifts_[row] = offset;
      return from - offset;
    };
    // What such a tile reads beyond the ends of its rows still lies in the image, and is never used.
    if (top > 0 && top + Rows < shape.height && row_bytes >= pitch) {
      const uint8_t* from = image + row_start(top + first_row, row_bytes) + left + column;
#pragma unroll
      for (int row = 0; row < Rows; row += rows_at_once, from += rows_at_once * row_bytes) {
        if (row + first_row >= Rows) break;
        copy_async<chunk>(&bytes_[row + first_row][column], align(from, row + first_row));
      }
      return;
    }
    const uint8_t* end = image + shape.samples();
#pragma unroll 1
    for (int row = first_row; row < Rows; row += rows_at_once) {
      const int source_row = inside<Rule>(min(top + row, shape.height - 1 + Radius), shape.height);
      const uint8_t* from = align(image + row_start(source_row, row_bytes) + left + column, row);
      if (from >= image && from + chunk <= end) {
        copy_async<chunk>(&bytes_[row][column], from);
      } else if (!Aligned && from + chunk > image && from < end) {
        for (int i = 0; i < chunk; ++i) {
          if (from + i >= image && from + i < end) bytes_[row][column + i] = from[i];
        }
      }
    }
  }

  /// A border sample that any output needs mirrors one that is in the tile already.
  template <int Threads>
  __device__ __forceinline__ void fill_side_borders(ImageShape shape, int left) {
    constexpr int per_row = 2 * reach;
    static_assert(per_row <= Threads);
    if (threadIdx.x >= Threads / per_row * per_row) return;
    const int nth = threadIdx.x % per_row;
    const int sample = nth < reach ? nth - reach : shape.row_samples() + nth - reach;
    const int to = sample - left;
    const int from = sample_inside<Rule>(sample, shape.width, Channels) - left;
    if (to < 0 || to >= span || from < 0 || from >= span) return;
    for (int row = threadIdx.x / per_row; row < Rows; row += Threads / per_row) {
      bytes_[row][shift(row) + to] = bytes_[row][shift(row) + from];
    }
  }

  __align__(16) uint8_t bytes_[Rows][pitch];
  uint8_t shifts_[Rows];
};

}  // namespace photofinish::kernels
