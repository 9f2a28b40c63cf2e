// Strips with no shared memory and no barrier, for small windows on rows that start on 16 bytes.
//
// A thread loads all its rows at once, 16 bytes wide, and runs the stencil on each half. What it needs of its
// neighbours' bytes comes from the cache, since they are loading those too.
#pragma once

#include "kernels/image/frames.cuh"
#include "kernels/image/stencil.cuh"

namespace photofinish::kernels {

inline constexpr int double_strip_bytes = 2 * strip_bytes;

/// The word at `first`, outside a row that consists of `own`. The window reaches no further than those bytes,
/// so the same word is right at the end of any longer row.
template <class Stencil>
__device__ __forceinline__ uint32_t border_word(const uint32_t* own, int first) {
  constexpr int pixel = Stencil::channels;
  const auto source = [&](int position) {
    const int beyond = position < 0 ? -1 - position : position - double_strip_bytes;
    const int pixels_in = Stencil::border == Border::replicate ? 0 : min(beyond / pixel + 1, Stencil::radius);
    const int inward = pixels_in * pixel + pixel - 1 - beyond % pixel;
    return position < 0 ? inward : double_strip_bytes - 1 - inward;
  };
  const auto two = [&](int position) {
    return pick(own[source(position) / 4], own[source(position + 1) / 4], source(position) % 4,
                4 + source(position + 1) % 4);
  };
  return pick(two(first), two(first + 2), 0, 1, 4, 5);
}

template <class Stencil, bool Batch>
__global__ void __launch_bounds__(Stencil::warps* warp_size)
    walk_register_strips(const GRID_CONSTANT Stencil stencil, const uint8_t* __restrict__ in,
                         uint8_t* __restrict__ out, ImageShape shape) {
  constexpr int rows = Stencil::rows + 2 * Stencil::radius, reach = Stencil::radius * Stencil::channels;
  static_assert(Stencil::radius <= 2 && reach + Stencil::channels <= double_strip_bytes);
  constexpr int halo_words = round_up(reach, 8) / 4, needed_words = ceil_div(reach, 4);
  assume_frames<Batch>(shape);
  in += frame_start(shape), out += frame_start(shape);
  const int row_bytes = shape.row_samples();
  const int column = (blockIdx.x * warp_size + threadIdx.x) * double_strip_bytes;
  const int top = (block_row(shape) * Stencil::warps + threadIdx.y) * Stencil::rows;
  if (column >= row_bytes || top >= shape.height) return;
  const bool leftmost = column == 0, rightmost = column + double_strip_bytes == row_bytes;

  uint32_t words[rows][4 + 2 * halo_words] = {};
#pragma unroll
  for (int y = 0; y < rows; ++y) {
    const int row = just_inside<Stencil::border>(top + y - Stencil::radius, shape.height);
    const auto* from = reinterpret_cast<const uint32_t*>(in + row_start(row, row_bytes) + column);
    uint32_t* own = &words[y][halo_words];
    const uint4 four = *reinterpret_cast<const uint4*>(from);
    own[0] = four.x, own[1] = four.y, own[2] = four.z, own[3] = four.w;
#pragma unroll
    for (int i = 0; i < needed_words; ++i) {
      if (!leftmost) own[-1 - i] = from[-1 - i];
      if (!rightmost) own[4 + i] = from[4 + i];
    }
  }
  if (leftmost || rightmost) {
#pragma unroll
    for (int i = 0; i < rows * needed_words; ++i) {
      uint32_t* own = &words[i % rows][halo_words];
      if (leftmost) own[-1 - i / rows] = border_word<Stencil>(own, 4 * (-1 - i / rows));
      if (rightmost) own[4 + i / rows] = border_word<Stencil>(own, 4 * (4 + i / rows));
    }
  }

  const auto half = [&](int first_word) {
    return [&, first_word](int y) {
      PackedRow<strip_bytes, 4 * halo_words> row;
#pragma unroll
      for (int i = 0; i < row.words; ++i) row.word[i] = words[y][first_word + i];
      return row;
    };
  };
  uint2 left[Stencil::rows];
  uint8_t* to = out + row_start(top, row_bytes) + column;
  stencil(StripOf{half(0), [&](int y, uint2 bytes) { left[y] = bytes; }});
  stencil(StripOf{half(2), [&](int y, uint2 bytes) {
                    if (top + y < shape.height)
                      *reinterpret_cast<uint4*>(to + y * row_bytes) = {left[y].x, left[y].y, bytes.x,
                                                                       bytes.y};
                  }});
}

template <class Stencil>
void launch_register_strips(const Stencil& stencil, const uint8_t* in, uint8_t* out, ImageShape shape,
                            Stream stream) {
  const dim3 grid = grid_covering(shape.row_samples(), shape,
                                  {warp_size * double_strip_bytes, Stencil::warps * Stencil::rows});
  const auto kernel =
      shape.frames > 1 ? walk_register_strips<Stencil, true> : walk_register_strips<Stencil, false>;
  kernel<<<grid, dim3(warp_size, Stencil::warps), 0, stream>>>(stencil, in, out, shape);
}

}  // namespace photofinish::kernels
