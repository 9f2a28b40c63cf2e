// How the tuned kernel for fused stages writes a thread's four pixels: in wide, coalesced stores where the
// rows allow.
#pragma once

#include "kernels/common/grid.cuh"
#include "kernels/image/chunk.cuh"
#include "operators/fused_pixel.hpp"

namespace photofinish::kernels {

inline constexpr int fused_pixels = 4, fused_warps = 4;

template <class T>
using FourPixels = Colour<T>[fused_pixels];

/// `row` is that of the first plane, and `convert(pixel, plane)` gives a value.
template <class Out, class T, class Convert>
__device__ __forceinline__ void store_planes(const FourPixels<T>& pixels, Out* row, ImageShape shape, int x,
                                             const Convert& convert) {
  if (x >= shape.width) return;
#pragma unroll
  for (int plane = 0; plane < 3; ++plane) {
    if (plane == shape.channels) break;
    Chunk<Out, fused_pixels> chunk;
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) chunk.sample[i] = convert(pixels[i].sample, plane);
    Out* to = row + plane * row_start(shape.height, shape.width) + x;
    if (shape.width % fused_pixels == 0) {
      *reinterpret_cast<decltype(chunk)*>(to) = chunk;
    } else {
#pragma unroll
      for (int i = 0; i < fused_pixels; ++i) {
        if (x + i < shape.width) to[i] = chunk.sample[i];
      }
    }
  }
}

/// A thread's twelve samples are three chunks. Stored from where they are, each store would fill a third of
/// every sector, so the warp first puts them in order in shared memory. The whole warp calls this together.
template <class T>
__device__ __forceinline__ void store_colours(const FourPixels<T>& pixels, T* row, ImageShape shape, int x) {
  using Four = Chunk<T, fused_pixels>;
  __shared__ Four warps_chunks[fused_warps][3 * warp_size];
  Four* chunks = warps_chunks[threadIdx.y];
  const int lane = threadIdx.x, first = 3 * (x - fused_pixels * lane), samples = 3 * shape.width - first;
#pragma unroll
  for (int nth = 0; nth < 3; ++nth) {
    Four chunk;
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i)
      chunk.sample[i] = pixels[(4 * nth + i) / 3].sample[(4 * nth + i) % 3];
    chunks[3 * lane + nth] = chunk;
  }
  __syncwarp();
  if (shape.width % fused_pixels == 0) {
#pragma unroll
    for (int i = lane; i < 3 * warp_size; i += warp_size) {
      if (fused_pixels * i < samples) reinterpret_cast<Four*>(row + first)[i] = chunks[i];
    }
  } else {
    for (int i = lane; i < min(samples, 3 * fused_pixels * warp_size); i += warp_size)
      row[first + i] = reinterpret_cast<const T*>(chunks)[i];
  }
  __syncwarp();
}

template <class T>
__device__ __forceinline__ void store_pixels(const FourPixels<T>& pixels, const FusedStages& stages,
                                             ImageShape shape, uint8_t* out, int x, int y) {
  const std::ptrdiff_t row = row_start(y, shape.width);
  if (stages.in_halves) {
    store_planes(pixels, samples_of<Half>(out) + row, shape, x,
                 Normalize<Wide<T>, 3, Half>{stages.normalization});
  } else if (stages.in_planes) {
    store_planes(pixels, samples_of<float>(out) + row, shape, x, Normalize<Wide<T>, 3>{stages.normalization});
  } else if (shape.channels == 1) {
    store_planes(pixels, samples_of<T>(out) + row, shape, x,
                 [](const Wide<T>* pixel, int) { return pixel[0]; });
  } else {
    store_colours(pixels, samples_of<T>(out) + 3 * row, shape, x);
  }
}

}  // namespace photofinish::kernels
