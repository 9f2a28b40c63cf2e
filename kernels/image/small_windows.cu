// A small image does not fill the card, so its time is that of the slowest thread. The quickest kernel then
// gives each thread one output, and has it start all its loads at once, with no branch for the border.
#include "kernels/image/small_windows.hpp"

#include "kernels/image/frames.cuh"
#include "operators/median.hpp"
#include "operators/sobel.hpp"

namespace photofinish::kernels {
namespace {

constexpr Block block{32, 4};

template <class Operator, int Channels>
__global__ void __launch_bounds__(block.x* block.y, 1)
    small_window(const GRID_CONSTANT Operator op, const uint8_t* __restrict__ in, uint8_t* __restrict__ out,
                 ImageShape shape) {
  constexpr int radius = Operator::radius_x;
  const int width = shape.width, height = shape.height;
  in += blockIdx.z * height * width * Channels, out += blockIdx.z * height * width * Channels;
  const int sample = blockIdx.x * block.x + threadIdx.x, row = blockIdx.y * block.y + threadIdx.y;
  const int length = width * Channels;
  if (sample >= length || row >= height) return;
  const int pixel = unsigned(sample) / Channels, channel = sample - pixel * Channels;
  uint8_t window[2 * radius + 1][2 * radius + 1];
#pragma unroll
  for (int dy = -radius; dy <= radius; ++dy) {
    const uint8_t* line = in + just_inside<Operator::border>(row + dy, height) * length + channel;
#pragma unroll
    for (int dx = -radius; dx <= radius; ++dx)
      window[dy + radius][dx + radius] =
          line[unsigned(just_inside<Operator::border>(pixel + dx, width) * Channels)];
  }
  out[row * length + sample] = op([&](int dx, int dy) { return window[dy + radius][dx + radius]; });
}

template <class Operator>
void launch(const Operator& op, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  const auto kernel = shape.channels == 1 ? small_window<Operator, 1> : small_window<Operator, 3>;
  kernel<<<grid_covering(shape.row_samples(), shape, block), threads_of(block), 0, stream>>>(op, in, out,
                                                                                             shape);
}

/// Both passes of a separable operator for one output.
template <class Across, class Down, int Radius>
struct BothPasses : Reach<Radius, Radius> {
  static constexpr Border border = Across::border;
  Across across;
  Down down;

  template <class Window>
  __device__ __forceinline__ uint8_t operator()(const Window& at) const {
    return down([&](int, int dy) { return across([&](int dx, int) { return at(dx, dy); }); });
  }
};

template <int Radius>
struct SquareExtreme : Reach<Radius, Radius> {
  static constexpr Border border = Border::replicate;
  bool dilates;

  template <class Window>
  __device__ __forceinline__ uint8_t operator()(const Window& at) const {
    int least = 255, most = 0;
#pragma unroll
    for (int i = 0; i < this->most_rows * this->most_rows; ++i) {
      const int sample = at(i % this->most_rows - Radius, i / this->most_rows - Radius);
      least = min(least, sample), most = max(most, sample);
    }
    return dilates ? most : least;
  }
};

}  // namespace

bool is_small(ImageShape shape, int window) {
  // Strips catch up sooner with a wide window, and later on rows that are not aligned.
  const std::size_t samples_for_each_sm = (shape.row_samples() % 16 == 0 ? 4500 : 7500) / window;
  const bool room_for_border = shape.width > window / 2 && shape.height > window / 2;
  // A taller grid would continue in z, which small_window() takes for the frame.
  if (shape.height > 65535 * block.y) return false;
  return shape.depth == Depth::u8 && window <= most_small_window && room_for_border &&
         shape.batch_samples() <= samples_for_each_sm * multiprocessor_count();
}

void blur_small(const uint8_t* in, uint8_t* out, ImageShape shape, const BlurTaps& taps, Stream stream) {
  with_constant<1, most_small_window / 2>(taps.window / 2, [&](auto radius) {
    using Across = BlurAcross<BlurArithmetic<uint8_t>, Reach<radius(), 0>>;
    using Down = BlurDown<BlurArithmetic<uint8_t>, Reach<0, radius()>>;
    launch(BothPasses<Across, Down, radius()>{{}, {{}, taps}, {{}, taps}}, in, out, shape, stream);
  });
}

void box_small(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  with_constant<1, most_small_window / 2>(window / 2, [&](auto radius) {
    using Across = BoxAcross<uint8_t, Reach<radius(), 0>>;
    using Down = BoxDown<uint8_t, Reach<0, radius()>>;
    launch(BothPasses<Across, Down, radius()>{{}, {}, {{}, box_scale(window)}}, in, out, shape, stream);
  });
}

void convolve_small(const uint8_t* in, uint8_t* out, ImageShape shape, const ConvolveTaps& taps,
                    Stream stream) {
  with_constant<0, most_small_window / 2>(taps.window / 2, [&](auto radius) {
    launch(Convolve<uint8_t, Reach<radius(), radius()>>{{}, taps}, in, out, shape, stream);
  });
}

void morphology_small(const uint8_t* in, uint8_t* out, ImageShape shape, Morphology morphology,
                      Stream stream) {
  with_constant<1, most_small_window / 2>(morphology.window / 2, [&](auto radius) {
    launch(SquareExtreme<radius()>{{}, morphology.dilates}, in, out, shape, stream);
  });
}

void median_small(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  window == 3 ? launch(Median<uint8_t, 3>(), in, out, shape, stream)
              : launch(Median<uint8_t, 5>(), in, out, shape, stream);
}

void sobel_small(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  launch(Sobel<uint8_t>(), in, out, shape, stream);
}

}  // namespace photofinish::kernels
