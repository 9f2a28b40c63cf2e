// Strips that read from a tile in shared memory, which serves any window and any width of image.
#pragma once

#include "kernels/image/frames.cuh"
#include "kernels/image/prefetch.cuh"
#include "kernels/image/stencil.cuh"

namespace photofinish::kernels {

/// The lanes that store. Where rows are not aligned, one more on the left only lends its bytes.
template <class Stencil, bool Aligned>
struct StoringLanes {
  static constexpr int first = Stencil::spare_lanes + (Aligned ? 0 : 1);
  static constexpr int count = Stencil::lanes - Stencil::spare_lanes - first;
  static constexpr int bytes = count * strip_bytes;
};

template <class Tile, class Storing, bool Aligned>
struct TiledStrip {
  const Tile& tile;
  int first_tile_row;
  uint8_t* out;  ///< This thread's first output.
  int column;
  int row_bytes;
  int rows_left;

  __device__ __forceinline__ auto read(int row) const {
    return tile.read(first_tile_row + row, threadIdx.x % warp_size);
  }

  /// For a stencil that shares out a warp's rows in its own way: as StripTile::at().
  template <class Words>
  __device__ __forceinline__ Words read_at(int row, int position) const {
    return *reinterpret_cast<const Words*>(tile.at(first_tile_row + row, position));
  }

  /// The whole warp calls this together.
  __device__ __forceinline__ void write(int row, uint2 bytes) const {
    const unsigned nth = threadIdx.x % warp_size - Storing::first;
    uint8_t* to = out + row * row_bytes;
    if constexpr (Aligned) {
      if (row < (nth < Storing::count && column < row_bytes ? rows_left : 0))
        *reinterpret_cast<uint2*>(to) = bytes;
    } else {
      // Each lane stores the aligned word in which its bytes begin, topped up from the lane to its left.
      const unsigned borrowed = reinterpret_cast<size_t>(to) % strip_bytes;
      const bool far = borrowed >= 4;
      const uint32_t left_high = __shfl_up_sync(whole_warp, bytes.y, 1);
      const uint32_t left_low = __shfl_up_sync(whole_warp, bytes.x, 1);
      const uint32_t second = far ? left_high : bytes.x;
      const uint2 word{__funnelshift_l(far ? left_low : left_high, second, borrowed * 8),
                       __funnelshift_l(second, far ? bytes.x : bytes.y, borrowed * 8)};
      const auto rows_if = [&](bool takes_part) {
        return nth < Storing::count && takes_part ? rows_left : 0;
      };
      if (row < rows_if(column > 0 && column + strip_bytes <= row_bytes))
        __stwb(reinterpret_cast<uint2*>(reinterpret_cast<size_t>(to) & ~size_t{strip_bytes - 1}), word);
      // At the ends of a row, a lane stores its own bytes one by one.
      if (row >= rows_if(column == 0 || column + 2 * strip_bytes > row_bytes)) return;
#pragma unroll
      for (int i = 0; i < strip_bytes; ++i) {
        if (column + i < row_bytes) to[i] = (i < 4 ? bytes.x : bytes.y) >> i % 4 * 8;
      }
    }
  }
};

/// A brief stencil gives up registers for more warps, on the cards that have room for them.
template <class Stencil, bool Aligned>
constexpr int least_blocks_per_sm() {
#if __CUDA_ARCH__ >= 800
  if (!Aligned && Stencil::is_brief) return 40 / Stencil::warps;
#endif
  return Aligned ? Stencil::blocks_per_sm : 0;
}

template <class Stencil, bool Aligned, bool Batch>
__global__ void __launch_bounds__(Stencil::warps* warp_size, least_blocks_per_sm<Stencil, Aligned>())
    walk_tiled_strips(const GRID_CONSTANT Stencil stencil, const uint8_t* in, uint8_t* out, ImageShape shape,
                      Prefetch prefetch) {
  constexpr int block_rows = Stencil::warps * Stencil::rows;
  using Tile = typename Stencil::template Tile<block_rows + 2 * Stencil::radius, Aligned>;
  using Storing = StoringLanes<Stencil, Aligned>;
  __shared__ Tile tile;

  assume_frames<Batch>(shape);
  prefetch.start(in);
  in += Stencil::inputs_each * frame_start(shape), out += frame_start(shape);
  const int left = blockIdx.x * Storing::bytes - Storing::first * strip_bytes;
  const int top = block_row(shape) * block_rows;
  tile.template fetch<Stencil::warps * warp_size>(in, shape, left, top - Stencil::radius);

  const int first_row = threadIdx.x / warp_size * Stencil::rows;
  const int rows_left = shape.height - top - first_row;
  if (rows_left <= 0) return;
  const int row_bytes = shape.row_samples();
  const int column = left + threadIdx.x % warp_size * strip_bytes;
  uint8_t* first_output = out + row_start(top + first_row, row_bytes) + column;
  stencil(TiledStrip<Tile, Storing, Aligned>{tile, first_row, first_output, column, row_bytes, rows_left});
}

template <bool Aligned, class Stencil>
void launch_tiled_strips(const Stencil& stencil, const uint8_t* in, uint8_t* out, ImageShape shape,
                         Stream stream) {
  using Storing = StoringLanes<Stencil, Aligned>;
  const dim3 grid =
      grid_covering(shape.row_samples(), shape, {Storing::bytes, Stencil::warps * Stencil::rows});
  // A tall tile's own asynchronous copies are enough to keep memory busy.
  const bool prefetches = Stencil::inputs_each == 1 && (Stencil::rows < 16 || !Aligned);
  const auto kernel =
                 shape.frames > 1 ? walk_tiled_strips<Stencil, Aligned, true> : walk_tiled_strips < Stencil,
             Aligned, Aligned || !Stencil::is_brief > ;
  kernel<<<grid, Stencil::warps * warp_size, 0, stream>>>(
      stencil, in, out, shape, prefetches ? Prefetch(in, shape.batch_samples(), grid) : Prefetch());
}

}  // namespace photofinish::kernels
