// A thread walks down a column of the output, so that it finds its place in the input only once.
//
// Positions are doubles, which cost more than the blending itself. Each lane works out one row's, and the
// warp shares them. All of a thread's loads are in flight before the first is used.
#include "kernels/image/frames.cuh"
#include "kernels/image/image.hpp"
#include "kernels/image/resize_colours.cuh"
#include "kernels/image/resize_words.cuh"

namespace photofinish::kernels {
namespace {

constexpr int threads = 256;
constexpr int thread_rows = 8;

/// Moves a blend in the last row or column back by one, so that its neighbours lie `step` apart. Floats stay,
/// since a + (b − a) may not be b.
template <class T>
__device__ Blend spread(Blend blend, int step, int one) {
  if (is_float<T> || blend.second != blend.first) return blend;
  return blend.first < step ? Blend{blend.first, blend.first + step, 0}
                            : Blend{blend.first - step, blend.first, one};
}

template <class T, int Channels>
__global__ void __launch_bounds__(threads)
    walk_columns(const T* __restrict__ in, T* __restrict__ out, Resize resize) {
  in += frame_start(resize.in), out += frame_start(resize.out);
  const int length = resize.in.row_samples(), out_length = resize.out.row_samples();
  const int sample = blockIdx.x * threads + threadIdx.x, top = block_row(resize.out) * thread_rows;
  const Blend columns = spread<T>(resize.columns(min(sample, out_length - 1)), Channels, resize.across.one);
  const Blend lanes_rows = spread<T>(resize.down.at(top + threadIdx.x % warp_size), 1, resize.down.one);
  // A row's number and its weight travel together.
  constexpr int weight_bits = sizeof(T) == 1 ? 9 : 17;
  using Packed = std::conditional_t<sizeof(T) == 1, int, long long>;
  const Packed packed_rows = Packed{lanes_rows.first} << weight_bits | lanes_rows.weight;

  T results[thread_rows];
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) {
    const Packed rows = __shfl_sync(whole_warp, packed_rows, i);
    const T* upper = in + columns.first + row_start(rows >> weight_bits, length);
    const bool is_last = is_float<T> && rows >> weight_bits == resize.in.height - 1;
    results[i] = interpolate(upper, is_last ? upper : upper + length,
                             {0, is_float<T> ? columns.second - columns.first : Channels, columns.weight},
                             rows & ((1 << weight_bits) - 1));
  }
  if (sample >= out_length) return;
  T* to = out + row_start(top, out_length) + sample;
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) {
    if (top + i < resize.out.height) to[i * out_length] = results[i];
  }
}

}  // namespace

void resize_tuned(const uint8_t* in, uint8_t* out, const Resize& resize, Stream stream) {
  // A single row or column has no two neighbours.
  if (resize.in.width == 1 || resize.in.height == 1 || has_threads_to_spare(resize.out.batch_samples(), 1.25))
    return resize_plain(in, out, resize, {false, {32, 8}, stream});
  if (suits_words(resize)) {
    const auto kernel = resize.in.samples() % 4 == 0 ? blend_words<true> : blend_words<false>;
    return kernel<<<grid_covering(resize.out.width, resize.out, {4 * word_threads, word_rows}), word_threads,
                    0, stream>>>(in, out, resize);
  }
  if (suits_colours(resize)) {
    const auto kernel = resize.in.width % 4 == 0 ? blend_colours<true> : blend_colours<false>;
    const dim3 grid = grid_covering(resize.out.width, resize.out, {colour_threads, colour_rows});
    const bool prefetches = resize.down.step < 2 && resize.across.step < 8;  // Else much is never read.
    return kernel<<<grid, colour_threads, 0, stream>>>(
        in, out, resize, prefetches ? Prefetch(in, resize.in.batch_samples(), grid) : Prefetch());
  }
  const dim3 grid = grid_covering(resize.out.row_samples(), resize.out, {threads, thread_rows});
  with_sample(resize.in, [&]<class T>(T) {
    const auto kernel = resize.in.channels == 1 ? walk_columns<T, 1> : walk_columns<T, 3>;
    kernel<<<grid, threads, 0, stream>>>(samples_of<T>(in), samples_of<T>(out), resize);
  });
}

}  // namespace photofinish::kernels
