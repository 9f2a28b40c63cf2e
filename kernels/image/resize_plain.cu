// Resizing with one thread for each output sample.
//
// The tiled kernel first fetches the rectangle of the input under its block. That does not pay: an output
// reads only four samples, which the cache serves as well, and the tile's corner takes as long to find as an
// output's place.
#include "kernels/image/frames.cuh"
#include "kernels/image/image.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish::kernels {
namespace {

template <class T, bool Batch>
__global__ void __launch_bounds__(max_block_threads) naive_resize(const T* in, T* out, Resize resize) {
  assume_frames<Batch>(resize.in), assume_frames<Batch>(resize.out);
  const int sample = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = block_row(resize.out) * blockDim.y + threadIdx.y;
  if (sample >= resize.out.row_samples() || row >= resize.out.height) return;
  in += frame_start(resize.in), out += frame_start(resize.out);
  const Blend rows = resize.down.at(row);
  const int length = resize.in.row_samples();
  out[row_start(row, resize.out.row_samples()) + sample] =
      interpolate(in + row_start(rows.first, length), in + row_start(rows.second, length),
                  resize.columns(sample), rows.weight);
}

template <class T, bool Batch>
__global__ void __launch_bounds__(max_block_threads)
    tiled_resize(const T* in, T* out, Resize resize, Block tile_size) {
  extern __shared__ __align__(4) uint8_t tile_memory[];
  T* tile = samples_of<T>(tile_memory);
  assume_frames<Batch>(resize.in), assume_frames<Batch>(resize.out);
  in += frame_start(resize.in), out += frame_start(resize.out);
  const int first_sample = blockIdx.x * blockDim.x, first_row = block_row(resize.out) * blockDim.y;
  const int left = resize.across.at(first_sample / resize.in.channels).first * resize.in.channels;
  const int top = resize.down.at(first_row).first;
  const int length = resize.in.row_samples();
  for (int y = threadIdx.y; y < min(tile_size.y, resize.in.height - top); y += blockDim.y) {
    for (int x = threadIdx.x; x < min(tile_size.x, length - left); x += blockDim.x) {
      tile[y * tile_size.x + x] = in[row_start(top + y, length) + left + x];
    }
  }
  __syncthreads();

  const int sample = first_sample + threadIdx.x, row = first_row + threadIdx.y;
  if (sample >= resize.out.row_samples() || row >= resize.out.height) return;
  const Blend rows = resize.down.at(row), columns = resize.columns(sample);
  out[row_start(row, resize.out.row_samples()) + sample] =
      interpolate(tile + (rows.first - top) * tile_size.x, tile + (rows.second - top) * tile_size.x,
                  {columns.first - left, columns.second - left, columns.weight}, rows.weight);
}

}  // namespace

void resize_plain(const uint8_t* in, uint8_t* out, const Resize& resize, PlainLaunch launch) {
  const dim3 grid = grid_covering(resize.out.row_samples(), resize.out, launch.block);
  const dim3 block = threads_of(launch.block);
  const Block tile = resize_tile(launch.block, resize);
  with_sample(resize.in, [&]<class T>(T) {
    const auto naive = resize.in.frames > 1 ? naive_resize<T, true> : naive_resize<T, false>;
    const auto tiled = resize.in.frames > 1 ? tiled_resize<T, true> : tiled_resize<T, false>;
    if (!launch.tiled)
      return naive<<<grid, block, 0, launch.stream>>>(samples_of<T>(in), samples_of<T>(out), resize);
    tiled<<<grid, block, tile.x * tile.y * sizeof(T), launch.stream>>>(samples_of<T>(in), samples_of<T>(out),
                                                                       resize, tile);
  });
}

}  // namespace photofinish::kernels
