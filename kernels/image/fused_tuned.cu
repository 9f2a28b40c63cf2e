// Fused stages, four pixels to a thread and down several rows.
//
// A thread finds its columns in the input once, has all of a row's loads in flight before it uses the first,
// and stores whole words. Where an output falls exactly on an input pixel, as from 1920 to 640, it reads only
// that one.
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
    const auto sample = [&](unsigned i) { return __ldg(samples + i); };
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

/// A thread's columns of the input, for a top layer that is the input itself or lies right on it.
template <class T, int Channels, int Top>
class FourColumns {
 public:
  __device__ FourColumns(const FusedStages& stages, const uint8_t* in, int x) : stages_(stages), in_(in) {
    const FusedLayer& layer = stages.layers[Top];
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) {
      const int wanted = layer.left + x + i, column = min(max(wanted, 0), layer.picture.width - 1);
      is_padding_[i] = column != wanted;
      columns_[i] = Top == 0 ? Blend{column} : layer.across.at(column);
      if (Top > 0) columns_[i].first += stages.layers[0].left, columns_[i].second += stages.layers[0].left;
      blends_ |= columns_[i].weight != 0;
    }
  }

  __device__ __forceinline__ void read_row(int y, FourPixels<T>& pixels) const {
    const FusedLayer& layer = stages_.layers[Top];
    y += layer.top;
    const bool all_padding = y < 0 || y >= layer.picture.height;
    if (Top == 0) return pick(y, pixels);
    if (!all_padding) {
      const Blend rows = layer.down.at(y);
      const int top = stages_.layers[0].top;
      blends_ || rows.weight != 0 ? blend(top + rows.first, top + rows.second, rows.weight, pixels)
                                  : pick(top + rows.first, pixels);
    }
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) {
      if (all_padding || is_padding_[i]) pixels[i] = {padding_grey<T>, padding_grey<T>, padding_grey<T>};
    }
    recolour(layer, pixels);
  }

 private:
  __device__ __forceinline__ void pick(int y, FourPixels<T>& pixels) const {
    const InputRow<T, Channels> row(in_, stages_.in(), y);
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) pixels[i] = row[columns_[i].first];
    recolour(stages_.layers[0], pixels);
  }

  __device__ __forceinline__ void blend(int upper, int lower, int weight, FourPixels<T>& pixels) const {
    const InputRow<T, Channels> rows[]{{in_, stages_.in(), upper}, {in_, stages_.in(), lower}};
    Colour<T> around[4 * fused_pixels];
#pragma unroll
    for (int i = 0; i < 4 * fused_pixels; ++i)
      around[i] = rows[i / 2 % 2][i % 2 == 0 ? columns_[i / 4].first : columns_[i / 4].second];
    recolour(stages_.layers[0], around);
#pragma unroll
    for (int i = 0; i < fused_pixels; ++i) pixels[i] = blend_four(around + 4 * i, columns_[i].weight, weight);
  }

  const FusedStages& stages_;
  const uint8_t* in_;
  Blend columns_[fused_pixels];
  bool is_padding_[fused_pixels];
  bool blends_ = false;
};

template <class T, int Channels, int Top>
__global__ void __launch_bounds__(fused_warps* warp_size)
    walk_fused_columns(const uint8_t* in, uint8_t* out, const GRID_CONSTANT FusedStages stages) {
  const ImageShape shape = stages.layers[Top].shape;
  const int x = fused_pixels * (blockIdx.x * warp_size + threadIdx.x);
  const int top = thread_rows * (block_row(shape) * fused_warps + threadIdx.y);
  const FourColumns<T, Channels, Top> columns(stages, in + block_frame(shape) * stages.in_bytes(), x);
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
  const auto kernel =
      stages.top == 0 ? walk_fused_columns<T, Channels, 0> : walk_fused_columns<T, Channels, 1>;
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
