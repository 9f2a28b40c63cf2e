// The shared-memory tile behind a block's strips, with the border filled in.
//
// Rows of a tightly packed image start at any address. Those that do not start on 16 bytes are read in words,
// and shifted into place on their way, so that a stencil finds every row alike.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/common/grid.cuh"
#include "kernels/image/image_words.cuh"
#include "kernels/image/packed_row.cuh"
#include "operators/border.hpp"

namespace photofinish::kernels {

/// Rows rows of a warp's strips, with Radius pixels more on either side. Aligned promises that every
/// row of the image starts on a multiple of 16 bytes.
template <int Rows, int Radius, int Channels, Border Rule, bool Aligned>
class StripTile {
 public:
  static constexpr int reach = Radius * Channels;
  static constexpr int halo = round_up(reach, 8);
  using Row = PackedRow<strip_bytes, halo>;

  /// All Threads of the block call this. `left` is in bytes; it and `top` may lie outside the image.
  template <int Threads>
  __device__ __forceinline__ void fetch(const uint8_t* image, ImageShape shape, int left, int top) {
    // What such a tile reads beyond the ends of its rows, or after its last, still lies in the image.
    const bool inner =
        top > 0 && top + Rows + (Aligned ? 0 : spare_rows) < shape.height && shape.row_samples() >= pitch;
    if constexpr (Aligned) {
      copy_rows<Threads>(image, shape, left - margin, top, inner);
    } else {
      shift_rows<Threads>(image, shape, left - halo, top, inner);
    }
    __syncthreads();
    if (left < reach || left + width + reach > shape.row_samples()) {
      fill_side_borders<Threads>(shape, left - margin);
      __syncthreads();
    }
  }

  __device__ __forceinline__ Row read(int row, int lane) const {
    return Row::from_aligned(at(row, lane * strip_bytes - halo));
  }

  /// `position` counts from the block's first byte. Up to 16 bytes beyond either halo may be read, and hold
  /// anything.
  __device__ __forceinline__ const uint8_t* at(int row, int position) const {
    return &bytes_[row][margin] + position;
  }

 private:
  static constexpr int chunk = 16, spare_rows = 16;
  static constexpr int width = warp_size * strip_bytes;
  static constexpr int margin = round_up(halo, chunk);
  static constexpr int span = width + 2 * margin;
  /// An odd number of times 32 bytes, so that four successive rows begin in different banks.
  static constexpr int pitch = span | 32;

  /// Rows that no output needs get any row of the image.
  template <bool Tall>
  __device__ __forceinline__ static std::ptrdiff_t start_of(int row, ImageShape shape) {
    const int needed = min(row, shape.height - 1 + Radius);
    return row_start(Tall ? just_inside<Rule>(needed, shape.height) : inside<Rule>(needed, shape.height),
                     shape.row_samples());
  }

  /// A thread keeps to one column of chunks and steps down the rows.
  template <int Threads>
  __device__ __forceinline__ void copy_rows(const uint8_t* image, ImageShape shape, int left, int top,
                                            bool inner) {
    constexpr int columns = span / chunk, rows_at_once = Threads / columns;
    const int column = threadIdx.x % columns * chunk, first_row = threadIdx.x / columns,
              row_bytes = shape.row_samples();
    if (first_row >= rows_at_once) return;
    if (inner) {
      const uint8_t* from = image + row_start(top + first_row, row_bytes) + left + column;
#pragma unroll
      for (int row = 0; row < Rows; row += rows_at_once, from += rows_at_once * row_bytes) {
        if (row + first_row < Rows) copy_async<chunk>(&bytes_[row + first_row][column], from);
      }
    } else if (left + column >= 0 && left + column < row_bytes) {
#pragma unroll 1
      for (int row = first_row; row < Rows; row += rows_at_once)
        copy_async<chunk>(&bytes_[row][column], image + start_of<false>(top + row, shape) + left + column);
    }
    commit_copies();
    wait_for_copies<0>();
  }

  /// The same for columns of eight bytes, each from the three aligned words that it touches.
  template <int Threads>
  __device__ __forceinline__ void shift_rows(const uint8_t* image, ImageShape shape, int left, int top,
                                             bool inner) {
    constexpr int columns = (width + 2 * halo) / 8, rows_at_once = Threads / columns,
                  passes = ceil_div(Rows, rows_at_once);
    const int column = threadIdx.x % columns * 8, first_row = threadIdx.x / columns;
    if (first_row >= rows_at_once) return;
    // A batch's loads are all under way before the first is used. `next_row` gives the words and their shift.
    const auto load_and_put = [&]<int Most>(std::integral_constant<int, Most>, const auto& next_row) {
      constexpr int batch = ceil_div(passes, ceil_div(passes, Most)), batch_rows = batch * rows_at_once;
      static_assert(round_up(Rows, batch_rows) <= Rows + spare_rows);
#pragma unroll 1
      for (int done = 0; done < Rows; done += batch_rows) {
        uint4 held[batch];
#pragma unroll
        for (uint4& words : held) words = next_row();
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          const auto [low, middle, high, bits] = held[i];
          const int row = first_row + done + i * rows_at_once;
          if (row < Rows)
            reinterpret_cast<uint2&>(bytes_[row][margin - halo + column]) = {
                __funnelshift_r(low, middle, bits), __funnelshift_r(middle, high, bits)};
        }
      }
    };
    if (inner) {
      size_t address =
          reinterpret_cast<size_t>(image + row_start(top + first_row, shape.row_samples()) + left + column);
      return load_and_put(std::integral_constant<int, 14>(), [&] {
        const auto* from = reinterpret_cast<const uint32_t*>(address & ~size_t{3});
        const uint4 words{__ldg(from), __ldg(from + 1), __ldg(from + 2), uint32_t(address) * 8};
        address += rows_at_once * shape.row_samples();
        return words;
      });
    }
    const ImageWords words(image, shape.samples());
    int row = top + first_row;
    const auto next_row = [&]<bool Tall>(std::bool_constant<Tall>) {
      const std::ptrdiff_t first = words.skew() + start_of<Tall>(row, shape) + left + column;
      row += rows_at_once;
      return uint4{words[first >> 2], words[(first >> 2) + 1], words[(first >> 2) + 2], uint32_t(first) * 8};
    };
    // The last blocks of all come this way, so a branch between their loads would hold up the whole kernel.
    if (shape.height > Radius)
      return load_and_put(std::integral_constant<int, 7>(), [&] { return next_row(std::true_type()); });
    load_and_put(std::integral_constant<int, 1>(), [&] { return next_row(std::false_type()); });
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
      bytes_[row][to] = bytes_[row][from];
    }
  }

  uint8_t underrun_[chunk];  ///< What at() may read before the first row,
  __align__(16) uint8_t bytes_[Rows][pitch];
  uint8_t overrun_[chunk];  ///< and after the last.
};

}  // namespace photofinish::kernels
