// Erosion and dilation of grey bytes, with a window that reaches no further than the next strip.
//
// A thread first goes down its own eight columns. Along a row, a window is then the end of the strip on the
// left, some of the thread's own, and the start of the strip on the right. So each thread finds the running
// least from both its ends, and hands those to its neighbours.
#include "kernels/image/deep.hpp"
#include "kernels/image/least.cuh"
#include "kernels/image/strips.cuh"

namespace photofinish::kernels {
namespace {

constexpr int strip_rows = 16;

template <int Radius>
class SlidingErodeStencil : public StripStencil<Radius, 1, Border::replicate, strip_rows, 4> {
 public:
  static_assert(Radius >= 3 && Radius <= strip_bytes);
  static constexpr int spare_lanes = 2;  ///< One would do, but a tile starts on 16 bytes.

  explicit SlidingErodeStencil(uint32_t flip) : flip_(flip) {}

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    uint32_t pairs[strip_pairs][input_rows];
#pragma unroll
    for (int y = 0; y < input_rows; ++y) {
      const auto words = strip.template read_at<uint2>(y, threadIdx.x % warp_size * strip_bytes);
      pairs[1][y] = words.x ^ flip_, pairs[3][y] = words.y ^ flip_;
      pairs[0][y] = pairs[1][y] << 8, pairs[2][y] = pairs[3][y] << 8;
    }
#pragma unroll
    for (auto& pair : pairs) go_down(pair);
#pragma unroll
    for (int y = 0; y < strip_rows; y += 2) {
      uint32_t columns[strip_bytes];  // Each with a sample of both rows.
#pragma unroll
      for (int x = 0; x < strip_bytes; ++x) {
        const uint32_t* pair = pairs[x / 4 * 2 + x % 2];
        columns[x] = pick(pair[y], pair[y + 1], 0, 1 + (x & 2), 0, 5 + (x & 2));
      }
      go_along(columns);
      const auto two = [&](int x) { return pick(columns[x], columns[x + 1], 1, 5, 3, 7) ^ flip_; };
      strip.write(y, {pick(two(0), two(2), 0, 1, 4, 5), pick(two(4), two(6), 0, 1, 4, 5)});
      strip.write(y + 1, {pick(two(0), two(2), 2, 3, 6, 7), pick(two(4), two(6), 2, 3, 6, 7)});
    }
  }

 private:
  static constexpr int input_rows = strip_rows + 2 * Radius;

  /// Two windows, one above the other, share all but their outer rows. Three runs of six rows cover those.
  __device__ __forceinline__ static void go_down(uint32_t (&rows)[input_rows]) {
    constexpr int count = input_rows / 2 - 1;
    uint32_t runs[count];
#pragma unroll
    for (int i = 0; i < count; ++i) runs[i] = __vminu2(rows[2 * i + 1], rows[2 * i + 2]);
#pragma unroll
    for (int i = 0; i + 2 < count; ++i) runs[i] = __vimin3_u16x2(runs[i], runs[i + 1], runs[i + 2]);
#pragma unroll
    for (int i = 0; i < strip_rows / 2; ++i) {
      const uint32_t shared = __vimin3_u16x2(runs[i], runs[i + (Radius - 3) / 2], runs[i + Radius - 3]);
      rows[2 * i] = __vminu2(rows[2 * i], shared);
      rows[2 * i + 1] = __vminu2(shared, rows[2 * i + 1 + 2 * Radius]);
    }
  }

  __device__ __forceinline__ static void go_along(uint32_t (&columns)[strip_bytes]) {
    constexpr int last = strip_bytes - 1;
    uint32_t up_to[strip_bytes], from[strip_bytes];
    up_to[0] = columns[0], from[last] = columns[last];
#pragma unroll
    for (int x = 1; x <= last; ++x) {
      up_to[x] = __vminu2(up_to[x - 1], columns[x]);
      from[last - x] = __vminu2(from[last - x + 1], columns[last - x]);
    }
#pragma unroll
    for (int x = 0; x <= last; ++x) {
      const int left = x - Radius, right = x + Radius;
      columns[x] = left <= 0 ? up_to[min(right, last)] : from[left];
      if (left < 0)
        columns[x] = __vminu2(columns[x], __shfl_up_sync(whole_warp, from[left + strip_bytes], 1));
      if (right > last)
        columns[x] = __vminu2(columns[x], __shfl_down_sync(whole_warp, up_to[right - strip_bytes], 1));
    }
  }

  uint32_t flip_;
};

}  // namespace

bool suits_morphology_strips(ImageShape shape, int window) {
  // A smaller image has too few such tall strips to fill the card.
  return shape.depth == Depth::u8 && shape.channels == 1 && window / 2 <= strip_bytes &&
         shape.batch_samples() > std::size_t{16384} * multiprocessor_count();
}

void morphology_strips(const uint8_t* in, uint8_t* out, ImageShape shape, Morphology morphology,
                       Stream stream) {
  with_constant<3, strip_bytes>(morphology.window / 2, [&](auto radius) {
    launch_strips(SlidingErodeStencil<radius()>(flip_for<uint8_t>(morphology)), in, out, shape, stream);
  });
}

}  // namespace photofinish::kernels
