// A tile for strips that turns a colour image to grey on the way into shared memory.
#pragma once

#include "kernels/common/grid.cuh"
#include "kernels/image/gray_words.cuh"
#include "operators/border.hpp"

namespace photofinish::kernels {

/// Holds nothing beyond the lanes' own columns, so the stencil must spare a lane at each end. Aligned
/// promises that every row of the image starts on a whole word.
template <int Rows, int LaneBytes, int Radius, Border Rule, bool Aligned>
class GrayTile {
 public:
  using Row = PackedRow<LaneBytes, LaneBytes>;

  /// As StripTile::fetch(). `shape` is that of the grey image.
  template <int Threads>
  __device__ __forceinline__ void fetch(const uint8_t* image, ImageShape shape, int left, int top) {
    // Offsets are unsigned 32-bit: 2^30 pixels fit, and one before the image counts as one beyond it.
    const auto row_offset = [&](int row) {
      return 3U * shape.width * inside<Rule>(min(top + row, shape.height - 1 + Radius), shape.height);
    };
    constexpr int warps = Threads / warp_size;
    static_assert(Rows <= Threads);
    const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
    const unsigned offset_of_lanes_row = row_offset(warp + lane * warps);
    // A frame of a batch may begin inside a word.
    const unsigned skew = Aligned ? 0 : reinterpret_cast<size_t>(image) % 4;
    const unsigned words = (skew + 3U * shape.width * shape.height) / 4;

    // Nothing here branches, so that many loads are in flight at once.
    if (words > 0) {
      const auto word = [&](unsigned index) {
        return __ldg(reinterpret_cast<const uint32_t*>(image - skew) + min(index, words - 1));
      };
#pragma unroll
      for (int i = 0; i < ceil_div(Rows, warps); ++i) {
        const unsigned start = __shfl_sync(whole_warp, offset_of_lanes_row, i) + 3 * left + skew;
#pragma unroll
        for (int part = 0; part < LaneBytes / 4; ++part) {
          const int x = (part * warp_size + lane) * 4;
          const unsigned first = (start + 3 * x) / 4;
          uint32_t colour[4]{word(first), word(first + 1), word(first + 2), Aligned ? 0 : word(first + 3)};
#pragma unroll
          for (int j = 0; j < (Aligned ? 0 : 3); ++j)
            colour[j] = __funnelshift_r(colour[j], colour[j + 1], start * 8);
          *reinterpret_cast<uint32_t*>(&bytes_[warp + i * warps][LaneBytes + x]) =
              four_grays(colour[0], colour[1], colour[2]);
        }
      }
    }
    __syncthreads();
    if (left >= 0 && left + width < shape.width) return;

    // The side borders, and a row's last pixel, which may lie in a word that the image does not fill.
    constexpr int per_row = 2 * Radius + 1;
    for (int i = threadIdx.x; i < Rows * per_row; i += Threads) {
      const int nth = i % per_row;
      const int x = nth < Radius ? nth - Radius : shape.width - 1 + nth - Radius;
      if (x < left || x >= left + width) continue;
      bytes_[i / per_row][LaneBytes + x - left] =
          gray_of(image + row_offset(i / per_row) + 3 * inside<Rule>(x, shape.width));
    }
    __syncthreads();
  }

  __device__ __forceinline__ Row read(int row, int lane) const {
    return Row::from_aligned(&bytes_[row][lane * LaneBytes]);
  }

 private:
  static constexpr int width = warp_size * LaneBytes;
  static constexpr int most_warps = 8;

  __align__(16) uint8_t bytes_[round_up(Rows, most_warps)][width + 2 * LaneBytes];
};

}  // namespace photofinish::kernels
