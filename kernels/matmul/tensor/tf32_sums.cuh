// fp32 accuracy with no passes of its own: each float is split into two TF32 numbers, in registers.
//
// TF32 has a float's range, so nothing needs scaling, but tensor cores take it at half the rate of halves.
// That is the better bargain where a product is small or thin.
#pragma once

#include "kernels/matmul/tensor/warp_sums.cuh"

namespace photofinish::kernels {

/// One part of K for one element, in plain fp32.
template <class Product>
__device__ __noinline__ float plain_sum(const Product& product, int part, int2 place) {
  if (place.y >= product.a.rows || place.x >= product.b.columns) return 0;
  const int first = part * product.parts.depth, end = first + product.parts.depth_of(part, product.a.columns);
  float sum = 0;
  for (int k = first; k < end; ++k)
    sum += product.a.first[row_start(place.y, product.a.pitch) + k] *
           product.b.first[row_start(k, product.b.pitch) + place.x];
  return sum;
}

template <int Rows, int Columns>
struct WarpSums<float, 1, Rows, Columns> : WarpRectangle<float, Rows, Columns> {
  static constexpr int step = 16, a_together = 8, b_together = 4;
  /// For the two halves of a step.
  struct Fragments {
    uint32_t a[Rows / 16][2 * 4], b[Columns / 8][2 * 2];
  };

  template <class Stage>
  __device__ __forceinline__ static void load(Fragments& to, Stage& stage, int2 own, int k) {
    const int lane = threadIdx.x % warp_size;
#pragma unroll
    for (int i = 0; i < Rows / 16 * 2; ++i)
      load_pieces<false>(&to.a[i / 2][i % 2 * 4],
                         stage.a[0].at({lane / 16 * 4, own.y + lane % 16}, {k + i % 2 * 8, i / 2 * 16}));
#pragma unroll
    for (int i = 0; i < Columns / 8 * 4; ++i)
      to.b[i / 4][i % 4] =
          __float_as_uint(*stage.b[0].at({own.x + lane / 4, lane % 4}, {i / 4 * 8, k + i % 4 * 4}));
  }

  __device__ __forceinline__ void multiply(const Fragments& from) {
    uint32_t a[Rows / 16][2][8];
#pragma unroll
    for (int y = 0; y < this->down; ++y) split(from.a[y], a[y]);
#pragma unroll
    for (int x = 0; x < this->across; ++x) {
      uint32_t b[2][4];
      split(from.b[x], b);
#pragma unroll
      for (int y = 0; y < this->down; ++y) {
        float step_sums[4] = {};
        for_each_plane_pair<2>([&](int a_part, int b_part) {
          warp_multiply_add<float>(step_sums, a[y][a_part], b[b_part]);
          warp_multiply_add<float>(step_sums, a[y][a_part] + 4, b[b_part] + 2);
        });
        for (int j = 0; j < 4; ++j) this->sums[y][4 * x + j] += step_sums[j];
      }
    }
  }

  /// The parts cannot hold infinity or NaN, which then show in a sum, or all the bits of a tiny value.
  template <class Product>
  __device__ __forceinline__ void finish(const Product& product, int part, int2 corner) {
    float total = 0;
#pragma unroll
    for (int i = 0; i < this->down * 4 * this->across; ++i)
      total += this->sums[i % this->down][i / this->down];
    if (__any_sync(whole_warp, smallest_ < size_rank(__float_as_uint(0x1p-100F))) || !isfinite(total)) {
#pragma unroll
      for (int i = 0; i < this->down * 4 * this->across; ++i) {
        const int y = i % this->down, nth = i / this->down;
        this->sums[y][nth] = plain_sum(product, part, place_of_sum({corner.x, corner.y + 16 * y}, nth));
      }
    }
    WarpRectangle<float, Rows, Columns>::finish(product, part, corner);
  }

 private:
  /// Drops the sign, and makes zero the largest of all.
  __device__ __forceinline__ static uint32_t size_rank(uint32_t bits) { return 2 * bits - 1; }

  template <int Count>
  __device__ __forceinline__ void split(const uint32_t (&floats)[Count], uint32_t (&parts)[2][Count]) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      parts[0][i] = (floats[i] + 0x1000) & 0xffffe000;  // Rounded to 10 bits of fraction.
      parts[1][i] = __float_as_uint(__uint_as_float(floats[i]) - __uint_as_float(parts[0][i]));
      smallest_ = min(smallest_, size_rank(floats[i]));
    }
  }

  uint32_t smallest_ = ~0U;
};

}  // namespace photofinish::kernels
