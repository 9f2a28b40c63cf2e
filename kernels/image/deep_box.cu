// The box blur for 16-bit and float samples. A small window runs on strips.
//
// With a large one, a group of neighbouring windows has most of its samples in common. Those are added once,
// and each output adds only a prefix sum and a suffix sum. Unlike a running sum this never subtracts, so a
// huge float spoils no window but its own. A block goes down the columns into shared memory, and then along
// its rows.
#include "kernels/image/deep.hpp"
#include "kernels/image/deep_stencils.cuh"
#include "kernels/image/frames.cuh"

namespace photofinish::kernels {
namespace {

constexpr int box_threads = 256, box_rows = warp_size;

/// sums[i] becomes the sum of at(i) to at(i + Window − 1).
template <int Window, int Group, class Sum, class At>
__device__ __forceinline__ void add_windows(const At& at, Sum (&sums)[Group]) {
  static_assert(Group <= Window);
  sums[Group - 1] = at(Group - 1);
#pragma unroll
  for (int i = Group; i < Window; ++i) sums[Group - 1] += at(i);
#pragma unroll
  for (int i = Group - 2; i >= 0; --i) sums[i] = at(i) + sums[i + 1];
  Sum after = 0;
#pragma unroll
  for (int i = 1; i < Group; ++i) {
    after += at(Window - 1 + i);
    sums[i] += after;
  }
}

template <int Window>
constexpr int box_group = Window < 8 ? 4 : 8;

/// Of a block's columns, which include the halo, so many get an output: whole groups of pixels.
template <int Window, int Channels>
constexpr int box_outputs =
    (box_threads / Channels - (Window - 1)) / box_group<Window> * box_group<Window> * Channels;

template <class T, int Channels, int Window>
__global__ void __launch_bounds__(box_threads, 4)
    box_tiles(const T* __restrict__ in, T* __restrict__ out, ImageShape shape, float scale) {
  using Sum = BoxSum<T>;
  constexpr int radius = Window / 2, group = box_group<Window>, outputs = box_outputs<Window, Channels>;
  constexpr int input_rows = box_rows + 2 * radius;
  // With an odd pitch, neither a row nor a column has a bank conflict.
  __shared__ Sum tile[box_rows][box_threads + 1];
  __shared__ __align__(16) unsigned row_starts[input_rows];
  in += frame_start(shape), out += frame_start(shape);
  const int length = shape.row_samples(), left = blockIdx.x * outputs, top = block_row(shape) * box_rows;
  if (top >= shape.height) return;
  if (threadIdx.x < input_rows)
    row_starts[threadIdx.x] =
        row_start(inside<Border::reflect_101>(top - radius + threadIdx.x, shape.height), length);
  __syncthreads();

  // A thread for each column, so that the loads are coalesced. All of them are under way at once.
  const int sample = min(left + int(threadIdx.x), length - 1 + 2 * radius * Channels) - radius * Channels;
  const T* from = in + sample_inside<Border::reflect_101>(sample, shape.width, Channels);
  Sum column[input_rows];
#pragma unroll
  for (int y = 0; y < input_rows; ++y) column[y] = from[row_starts[y]];
#pragma unroll
  for (int y = 0; y < box_rows; y += group) {
    Sum sums[group];
    add_windows<Window>([&](int i) { return column[y + i]; }, sums);
#pragma unroll
    for (int i = 0; i < group; ++i) tile[y + i][threadIdx.x] = sums[i];
  }
  __syncthreads();

  // A lane for each row. The sums wait in registers until no warp needs the samples that they replace.
  constexpr int warps = box_threads / warp_size, turns = warp_size / group;
  Sum* row = tile[threadIdx.x % warp_size];
  const auto first_of = [&](int turn) {
    const int nth = turn * warps + threadIdx.x / warp_size;
    return nth / Channels * Channels * group + nth % Channels;
  };
  Sum sums[turns][group];
#pragma unroll
  for (int turn = 0; turn < turns; ++turn) {
    const Sum* first = row + first_of(turn);
    if (first_of(turn) < outputs) add_windows<Window>([&](int i) { return first[i * Channels]; }, sums[turn]);
  }
  __syncthreads();
#pragma unroll
  for (int turn = 0; turn < turns; ++turn) {
    if (first_of(turn) >= outputs) break;
#pragma unroll
    for (int i = 0; i < group; ++i) row[first_of(turn) + i * Channels] = sums[turn][i];
  }
  __syncthreads();

  if (threadIdx.x >= outputs || left + threadIdx.x >= length) return;
  T* to = out + row_start(top, length) + left + threadIdx.x;
#pragma unroll 8
  for (int y = 0; y < min(box_rows, shape.height - top); ++y)
    to[unsigned(y * length)] = box_mean<T>(tile[y][threadIdx.x], scale);
}

template <class T, int Channels, int Radius>
void launch_box_strips(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  using Stencil = TwoPassStencil<BoxAcross<T, Reach<Radius, 0>>, BoxDown<T, Reach<0, Radius>>, Channels,
                                 Channels == 1 ? 4 : 8, 4>;
  launch_strips(Stencil{{}, {}, {{}, box_scale(2 * Radius + 1)}}, in, out, shape, stream);
}

template <class T, int Channels>
void launch_box(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  if (window == 3) return launch_box_strips<T, Channels, 1>(in, out, shape, stream);
  if (window == 5) return launch_box_strips<T, Channels, 2>(in, out, shape, stream);
  with_constant<7, max_box_window, 2>(window, [&]<class Window>(Window) {
    const dim3 grid =
        grid_covering(shape.row_samples(), shape, {box_outputs<Window::value, Channels>, box_rows});
    box_tiles<T, Channels, Window::value>
        <<<grid, box_threads, 0, stream>>>(samples_of<T>(in), samples_of<T>(out), shape, box_scale(window));
  });
}

}  // namespace

void box_deep(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  with_deep_sample(shape, [&]<class T>(T) {
    (shape.channels == 1 ? launch_box<T, 1> : launch_box<T, 3>)(in, out, shape, window, stream);
  });
}

}  // namespace photofinish::kernels
