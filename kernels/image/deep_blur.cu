// The blur for 16-bit and float samples. A small window runs on strips. A large one has its first pass in
// shared memory, which spares the trip through global memory that the naive and tiled kernels make between
// theirs.
#include "kernels/image/deep.hpp"
#include "kernels/image/deep_stencils.cuh"
#include "kernels/image/frames.cuh"

namespace photofinish::kernels {
namespace {

constexpr int tile_columns = 64, tile_rows = 64, thread_rows = 4;

template <class Across, class Down>
__global__ void __launch_bounds__(tile_columns* thread_rows)
    both_passes(const GRID_CONSTANT Across across, const GRID_CONSTANT Down down,
                const typename Across::In* in, typename Down::Out* out, ImageShape shape) {
  using In = typename Across::In;
  __shared__ typename Down::In between[tile_rows + max_blur_window - 1][tile_columns];
  in += frame_start(shape), out += frame_start(shape);
  const int length = shape.row_samples(), radius = across.radius_x, reach = radius * shape.channels;
  const int sample = blockIdx.x * tile_columns + threadIdx.x, top = block_row(shape) * tile_rows;
  const int rows = sample < length ? min(tile_rows, shape.height - top) : -2 * radius;
  const bool inner = sample >= reach && sample < length - reach;
  for (int y = threadIdx.y; y < rows + 2 * radius; y += thread_rows) {
    const int row = inside<Across::border>(top + y - radius, shape.height);
    between[y][threadIdx.x] =
        inner ? across(InnerWindow<In>{in + row_start(row, length) + sample, length, shape.channels})
              : across(EdgeWindow<In, Across::border>{in, shape, sample, row});
  }
  __syncthreads();
  for (int y = threadIdx.y; y < rows; y += thread_rows)
    out[row_start(top + y, length) + sample] =
        down(InnerWindow<typename Down::In>{&between[y + radius][threadIdx.x], tile_columns, 1});
}

template <class Arithmetic, class T = typename Arithmetic::Sample>
void launch_tiles(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  const AnyReach across{taps.window / 2, 0};
  const AnyReach down{0, taps.window / 2};
  const dim3 grid = grid_covering(shape.row_samples(), shape, {tile_columns, tile_rows});
  both_passes<<<grid, dim3(tile_columns, thread_rows), 0, stream>>>(
      BlurAcross<Arithmetic, AnyReach>{across, taps}, BlurDown<Arithmetic, AnyReach>{down, taps},
      samples_of<T>(in), samples_of<T>(out), shape);
}

/// A window of 3 runs as one of 5, with a zero at each end.
template <class Arithmetic>
void launch_small(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  [[maybe_unused]] BlurTaps five{5};  // nvcc 12.0 misses its use in nested braces.
  for (int i = 0; i < taps.window; ++i) {
    five.weight[i + (5 - taps.window) / 2] = taps.weight[i];
    five.real[i + (5 - taps.window) / 2] = taps.real[i];
  }
  using Across = BlurAcross<Arithmetic, Reach<2, 0>>;
  using Down = BlurDown<Arithmetic, Reach<0, 2>>;
  if (shape.channels == 1)
    return launch_strips(TwoPassStencil<Across, Down, 1, 4, 4>{{}, {{}, five}, {{}, five}}, in, out, shape,
                         stream);
  launch_strips(TwoPassStencil<Across, Down, 3, 8, 4>{{}, {{}, five}, {{}, five}}, in, out, shape, stream);
}

}  // namespace

void blur_deep(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  const bool small = taps.window <= 5;
  if (shape.depth == Depth::f32)
    return (small ? launch_small<BlurArithmetic<float>> : launch_tiles<BlurArithmetic<float>>)(in, out, shape,
                                                                                               taps, stream);
  (small && taps.are_coarse() ? launch_small<BlurArithmetic<uint16_t, 8>>
                              : launch_tiles<BlurArithmetic<uint16_t>>)(in, out, shape, taps, stream);
}

}  // namespace photofinish::kernels
