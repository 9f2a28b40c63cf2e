// Erosion and dilation with a small window, on strips, two samples to an instruction.
#include "kernels/image/deep.hpp"
#include "kernels/image/least.cuh"
#include "kernels/image/small_windows.hpp"
#include "kernels/image/strips.cuh"

namespace photofinish::kernels {
namespace {

constexpr int strip_rows = 4;

template <class T, int Radius, int Channels>
struct ErodeStencil : StripStencil<Radius, Channels * sizeof(T), Border::replicate, strip_rows, 4> {
  static constexpr bool fits_registers = Radius * Channels * sizeof(T) <= 4;
  uint32_t flip;

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    constexpr int words = sizeof(T) == 1 ? strip_pairs : 2;
    constexpr int pixel_bytes = Channels * sizeof(T);
    uint32_t across[strip_rows + 2 * Radius][words];
#pragma unroll
    for (int y = 0; y < strip_rows + 2 * Radius; ++y) {
      auto row = strip.read(y);
#pragma unroll
      for (uint32_t& word : row.word) word ^= flip;
      uint32_t results[words];
#pragma unroll
      for (int i = 0; i < words; ++i) {
        const int position = sizeof(T) == 1 ? pair_position(i) - 1 : 4 * i;
        across[y][i] = row.template four<1>(position - Radius * pixel_bytes);
#pragma unroll
        for (int dx = 1 - Radius; dx <= Radius; ++dx)
          across[y][i] = least<T>(across[y][i], row.template four<1>(position + dx * pixel_bytes));
        results[i] = across[y][i];
#pragma unroll
        for (int above = 1; above <= min(y, 2 * Radius); ++above)
          results[i] = least<T>(results[i], across[y - above][i]);
      }
      uint2 bytes{results[0], results[1]};
      if constexpr (sizeof(T) == 1) bytes = join_pairs<1>(results);
      if (y >= 2 * Radius) strip.write(y - 2 * Radius, {bytes.x ^ flip, bytes.y ^ flip});
    }
  }
};

template <class T, int Radius>
void launch(const uint8_t* in, uint8_t* out, ImageShape shape, uint32_t flip, Stream stream) {
  if (shape.channels == 1) return launch_strips(ErodeStencil<T, Radius, 1>{{}, flip}, in, out, shape, stream);
  launch_strips(ErodeStencil<T, Radius, 3>{{}, flip}, in, out, shape, stream);
}

}  // namespace

void morphology_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, Morphology morphology,
                      Stream stream) {
  if (is_small(shape, morphology.window)) return morphology_small(in, out, shape, morphology, stream);
  if (morphology.window > 5) {
    const bool strips = suits_morphology_strips(shape, morphology.window);
    return (strips ? morphology_strips : morphology_wide)(in, out, shape, morphology, stream);
  }
  with_sample(shape, [&]<class T>(T) {
    (morphology.window == 3 ? launch<T, 1> : launch<T, 2>)(in, out, shape, flip_for<T>(morphology), stream);
  });
}

}  // namespace photofinish::kernels
