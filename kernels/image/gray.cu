// Colour to grey. The naive kernel moves one byte with each instruction, and the tuned one sixteen.
//
// No pixel needs its neighbours, so the tuned kernel takes the image as one long row, whatever its width.
#include "kernels/common/grid.cuh"
#include "kernels/image/gray_words.cuh"
#include "kernels/image/image.hpp"

namespace photofinish::kernels {
namespace {

constexpr int threads = 256;
constexpr int thread_pixels = sizeof(uint4);

__global__ void __launch_bounds__(max_block_threads)
    naive_gray(const uint8_t* in, uint8_t* out, ImageShape shape) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = block_row() * blockDim.y + threadIdx.y;
  if (x >= shape.width || y >= shape.height) return;
  const auto pixel = row_start(y, shape.width) + x;
  out[pixel] = gray_of(in + 3 * pixel);
}

__global__ void __launch_bounds__(threads)
    vector_gray(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, size_t pixels) {
  const size_t index = static_cast<size_t>(blockIdx.x) * threads + threadIdx.x;
  if (index < pixels / thread_pixels) {
    const uint4* from = reinterpret_cast<const uint4*>(in) + 3 * index;
    const uint4 a = from[0], b = from[1], c = from[2];
    reinterpret_cast<uint4*>(out)[index] = {four_grays(a.x, a.y, a.z), four_grays(a.w, b.x, b.y),
                                            four_grays(b.z, b.w, c.x), four_grays(c.y, c.z, c.w)};
  }
  if (index < pixels % thread_pixels) out[pixels - 1 - index] = gray_of(in + 3 * (pixels - 1 - index));
}

}  // namespace

void gray_naive(const uint8_t* in, uint8_t* out, ImageShape shape, Block block, Stream stream) {
  if (shape.depth != Depth::u8)
    return pixels_naive(deep_gray(shape), in, out, shape.with_channels(3), block, stream);
  shape = shape.stacked();
  naive_gray<<<grid_covering(shape.width, shape.height, block), threads_of(block), 0, stream>>>(in, out,
                                                                                                shape);
}

void gray_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  if (shape.depth != Depth::u8)
    return pixels_tuned(deep_gray(shape), in, out, shape.with_channels(3), stream);
  shape = shape.stacked();
  if (has_threads_to_spare(shape.samples())) return gray_naive(in, out, shape, {32, 8}, stream);
  const size_t blocks = ceil_div<size_t>(shape.samples(), threads * thread_pixels);
  vector_gray<<<blocks, threads, 0, stream>>>(in, out, shape.samples());
}

}  // namespace photofinish::kernels
