// The pixel operators. The naive kernel moves one sample with each instruction, and the tuned one sixteen
// bytes.
//
// No pixel needs its neighbours, so the tuned kernel takes the image as one long row, whatever its width.
#include "kernels/image/chunk.cuh"
#include "kernels/image/frames.cuh"
#include "kernels/image/image.hpp"

namespace photofinish::kernels {
namespace {

constexpr int threads = 256;
constexpr int chunks_each = 2;

template <class Operator>
constexpr int chunk_pixels = 16 / sizeof(typename Operator::Out);

template <class Operator, class In, class Out>
__device__ void apply_to_pixel(const Operator& op, const In* in, Out* out, size_t pixel, size_t pixels) {
#pragma unroll
  for (int plane = 0; plane < Operator::planes; ++plane)
    out[plane * pixels + pixel] = op(in + pixel * Operator::inputs, plane);
}

template <class Operator, bool Batch>
__global__ void __launch_bounds__(max_block_threads)
    naive_pixels(Operator op, const typename Operator::In* in, typename Operator::Out* out, int width,
                 ImageShape shape) {
  assume_frames<Batch>(shape);
  const size_t pixels = row_start(shape.height, width);
  in += frame_start(shape), out += block_frame(shape) * pixels * Operator::planes;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = block_row(shape) * blockDim.y + threadIdx.y;
  if (x < width && y < shape.height) apply_to_pixel(op, in, out, row_start(y, width) + x, pixels);
}

template <class Operator, class In, class Out>
__global__ void __launch_bounds__(threads)
    vector_pixels(Operator op, const In* __restrict__ in, Out* __restrict__ out, size_t pixels) {
  constexpr int count = chunk_pixels<Operator>;
  const size_t first = static_cast<size_t>(blockIdx.x) * threads * chunks_each + threadIdx.x;
  const size_t chunks = pixels / count;
  in += blockIdx.y * pixels * Operator::inputs, out += blockIdx.y * pixels * Operator::planes;
  Chunk<In, count> from[chunks_each][Operator::inputs];
#pragma unroll
  for (int i = 0; i < chunks_each * Operator::inputs; ++i) {
    const size_t chunk = first + i / Operator::inputs * threads;
    if (chunk < chunks)
      from[i / Operator::inputs][i % Operator::inputs] =
          reinterpret_cast<const Chunk<In, count>*>(in)[chunk * Operator::inputs + i % Operator::inputs];
  }
#pragma unroll
  for (int i = 0; i < chunks_each * Operator::planes; ++i) {
    const int plane = i % Operator::planes;
    const size_t chunk = first + i / Operator::planes * threads;
    if (chunk >= chunks) break;
    Chunk<Out, count> to;
#pragma unroll
    for (int x = 0; x < count; ++x)
      to.sample[x] =
          op(reinterpret_cast<const In*>(from[i / Operator::planes]) + x * Operator::inputs, plane);
    Out* place = out + plane * pixels + chunk * count;
    if (plane * pixels % count == 0) {
      // Given a plain store, the compiler would merge the two branches into the slow one.
      __stwb(reinterpret_cast<uint4*>(place), same_bits<uint4>(to));
    } else {
#pragma unroll
      for (int x = 0; x < count; ++x) place[x] = to.sample[x];
    }
  }
  if (first < pixels % count) apply_to_pixel(op, in, out, pixels - 1 - first, pixels);
}

template <class Operator>
void launch_naive(const Operator& op, const uint8_t* in, uint8_t* out, ImageShape shape, Block block,
                  Stream stream) {
  const int width = shape.row_samples() / Operator::inputs;
  const auto kernel = shape.frames > 1 ? naive_pixels<Operator, true> : naive_pixels<Operator, false>;
  kernel<<<grid_covering(width, shape, block), threads_of(block), 0, stream>>>(
      op, samples_of<typename Operator::In>(in), samples_of<typename Operator::Out>(out), width, shape);
}

template <class Operator>
void launch_vectors(const Operator& op, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  if (Operator::planes == 1) shape = shape.stacked();
  const size_t pixels = shape.samples() / Operator::inputs;
  // Frames that do not begin on a whole chunk would make the wide accesses misaligned.
  if (shape.frames > 1 && pixels % chunk_pixels<Operator> != 0)
    return launch_naive(op, in, out, shape, {32, 8}, stream);
  const dim3 grid(ceil_div<size_t>(pixels, threads * chunks_each * chunk_pixels<Operator>), shape.frames);
  vector_pixels<<<grid, threads, 0, stream>>>(op, samples_of<typename Operator::In>(in),
                                              samples_of<typename Operator::Out>(out), pixels);
}

}  // namespace

void pixels_naive(const PixelOperator& op, const uint8_t* in, uint8_t* out, ImageShape shape, Block block,
                  Stream stream) {
  std::visit([&](const auto& each) { launch_naive(each, in, out, shape, block, stream); }, op);
}

void pixels_tuned(const PixelOperator& op, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  if (has_threads_to_spare(shape.batch_samples())) return pixels_naive(op, in, out, shape, {32, 8}, stream);
  std::visit([&](const auto& each) { launch_vectors(each, in, out, shape, stream); }, op);
}

}  // namespace photofinish::kernels
