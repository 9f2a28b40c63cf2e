// Fused stages, four pixels to a thread and down several rows.
//
// A thread finds its columns in the input once, has all of a row's loads in flight before it uses the first,
// and stores whole words. Where outputs fall exactly on input pixels, as from 1920 to 640, it reads only
// those.
#include <cmath>
#include "kernels/image/frames.cuh"
#include "kernels/image/fused_stores.cuh"
#include "kernels/image/image.hpp"

namespace photofinish::kernels {
namespace {

constexpr int thread_rows = 2;

/// One row of the input, with NV12 as 0 channels.
template <class T, int Channels>
struct InputRow {
  __device__ InputRow(const uint8_t* in, ImageShape shape, int y)
      : samples(samples_of<T>(in) + row_start(y, max(Channels, 1) * shape.width)),
        chroma(reinterpret_cast<const uint16_t*>(nv12_chroma_row(in, shape, y))) {}

  __device__ __forceinline__ Colour<T> operator[](unsigned x) const {
    const auto sample = [&](unsigned i) { return Wide<T>(__ldg(samples + i)); };
    if (Channels == 1) return {sample(x)};
    if (Channels == 3) return {sample(3 * x), sample(3 * x + 1), sample(3 * x + 2)};
    const int pair = __ldg(chroma + x / 2);
    Colour<T> colour;
    nv12_to_bgr(sample(x), pair & 255, pair >> 8, colour.sample);
    return colour;
  }

  const T* samples;
  const uint16_t* chroma;
};

/// How the top layer comes from the input.
enum class Source { itself, picks, blends };

/// Shrunk by an odd whole factor, each output is the middle one of as many inputs.
bool only_picks(const ResizeAxis& axis) { return std::fmod(axis.step, 2) == 1; }

/// A thread's columns of the input.
template <class T, int Channels, Source From>
class FourColumns {
 public:
  static constexpr int top_layer = From == Source::itself ? 0 : 1;

  __device__ FourColumns(const FusedStages& stages, const uint8_t* in, int x)
      : stages_(stages), in_(in), first_(stages.layers[top_layer].left + x) {
    const FusedLayer& layer = stages.layers[top_layer];
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i)
      columns_[i] =
          place(layer.across, min(max(first_ + i, 0), layer.picture.width - 1), stages.layers[0].left);
  }

  __device__ __forceinline__ void read_row(int y, FourPixels<T>& pixels) const {
    const FusedLayer& layer = stages_.layers[top_layer];
    y += layer.top;
    const bool has_picture = From == Source::itself || (y >= 0 && y < layer.picture.height);
    if (has_picture) {
      const Blend rows = place(layer.down, y, stages_.layers[0].top);
      From == Source::blends ? blend(rows, pixels) : pick(rows.first, pixels);
    }
    if (From == Source::itself) return;
    const unsigned width = has_picture ? layer.picture.width : 0;
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) {
      if (unsigned(first_ + i) >= width) pixels[i] = {padding_grey<T>, padding_grey<T>, padding_grey<T>};
    }
    recolour(layer, pixels);
  }

 private:
  /// Where an output lies in the input, whose crop begins at `origin`.
  __device__ __forceinline__ static Blend place(const ResizeAxis& axis, int output, int origin) {
    if (From == Source::itself) return {output};
    if (From == Source::picks) return {origin + output * int(axis.step) + int(axis.step) / 2};
    const Blend blend = axis.at(output);
    return {origin + blend.first, origin + blend.second, blend.weight};
  }

  __device__ __forceinline__ void pick(int y, FourPixels<T>& pixels) const {
    const InputRow<T, Channels> row(in_, stages_.in(), y);
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) pixels[i] = row[columns_[i].first];
    recolour(stages_.layers[0], pixels);
  }

  __device__ __forceinline__ void blend(Blend down, FourPixels<T>& pixels) const {
    const InputRow<T, Channels> rows[]{{in_, stages_.in(), down.first}, {in_, stages_.in(), down.second}};
    Colour<T> around[4 * fused_pixels];
#pragma unroll
    for (int i = 0; i < 4 * fused_pixels; ++i)
      around[i] = rows[i / 2 % 2][i % 2 == 0 ? columns_[i / 4].first : columns_[i / 4].second];
    recolour(stages_.layers[0], around);
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i)
      pixels[i] = blend_four(around + 4 * i, columns_[i].weight, down.weight);
  }

  const FusedStages& stages_;
  const uint8_t* in_;
  int first_;  ///< In the top layer's picture.
  Blend columns_[fused_pixels];
};

template <class T, int Channels, Source From>
__global__ void __launch_bounds__(fused_warps* warp_size)
    walk_fused_columns(const uint8_t* in, uint8_t* out, const GRID_CONSTANT FusedStages stages) {
  using Columns = FourColumns<T, Channels, From>;
  const ImageShape shape = stages.layers[Columns::top_layer].shape;
  const int x = fused_pixels * (blockIdx.x * warp_size + threadIdx.x);
  const int top = thread_rows * (block_row(shape) * fused_warps + threadIdx.y);
  const Columns columns(stages, in + block_frame(shape) * stages.in_bytes(), x);
  out += block_frame(shape) * stages.out_bytes();
#pragma unroll 1
  for (int y = top; y < min(top + thread_rows, shape.height); ++y) {
    FourPixels<T> pixels;
    columns.read_row(y, pixels);
    store_pixels(pixels, stages, shape, out, x, y);
  }
}

template <class T, int Channels>
void launch(const uint8_t* in, uint8_t* out, const FusedStages& stages, Stream stream) {
  const FusedLayer& top = stages.layers[stages.top];
  const auto kernel = stages.top == 0 ? walk_fused_columns<T, Channels, Source::itself>
                      : only_picks(top.across) && only_picks(top.down)
                          ? walk_fused_columns<T, Channels, Source::picks>
                          : walk_fused_columns<T, Channels, Source::blends>;
  const dim3 grid =
      grid_covering(stages.out().width, stages.out(), {fused_pixels * warp_size, thread_rows * fused_warps});
  kernel<<<grid, dim3(warp_size, fused_warps), 0, stream>>>(in, out, stages);
}

}  // namespace

void fused_tuned(const uint8_t* in, uint8_t* out, const FusedStages& stages, Stream stream) {
  // After two resizes, one output's sixteen inputs are work enough for a thread.
  if (stages.top > 1) return fused_naive(in, out, stages, {32, 8}, stream);
  if (stages.from_nv12) return launch<uint8_t, 0>(in, out, stages, stream);
  with_sample(stages.in(), [&]<class T>(T) {
    (stages.in().channels == 1 ? launch<T, 1> : launch<T, 3>)(in, out, stages, stream);
  });
}

}  // namespace photofinish::kernels
