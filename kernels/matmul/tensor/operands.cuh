// What the tensor-core kernels multiply, and how their sums leave the registers.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "kernels/matmul/sum_parts.cuh"
#include "operators/numbers.hpp"

namespace photofinish::kernels {

/// A matrix of 16-bit numbers whose rows start at multiples of 16 bytes. A bf16 matrix has one plane. An fp32
/// matrix becomes two planes of fp16, one after the other: the high parts, and the low ones.
template <int Planes>
struct Operand {
  using Number = std::conditional_t<Planes == 1, Bfloat16, half>;

  const Number* first;
  int rows;
  int columns;
  int pitch;

  [[nodiscard]] HOST_DEVICE std::size_t plane_size() const { return row_start(rows, pitch); }
};

/// Long rows are padded to whole cache lines, and short ones only as far as they must be.
constexpr int padded_pitch(int columns) { return round_up(columns, columns >= 512 ? 64 : 8); }

template <int Planes, class Sink>
struct TensorProduct {
  Operand<Planes> a, b;
  Sink sink;
  Parts parts;
  float* partial_sums;

  [[nodiscard]] HOST_DEVICE MatmulShape shape() const { return {a.rows, b.columns, a.columns}; }
};

/// The products of planes, smallest first, since a tensor core cuts off what falls below its sum's last bit.
/// Low times low lies below the last bit of a float.
template <int Planes, class Multiply>
__device__ __forceinline__ void for_each_plane_pair(const Multiply& multiply) {
  if constexpr (Planes == 2) {
    multiply(1, 0);
    multiply(0, 1);
  }
  multiply(0, 0);
}

__device__ __forceinline__ uint32_t two_bfloats(float first, float second) {
  const __nv_bfloat162_raw pair = __floats2bfloat162_rn(first, second);
  return pair.x | uint32_t{pair.y} << 16;
}

__device__ __forceinline__ void store_two(float* to, float first, float second) {
  *reinterpret_cast<float2*>(to) = {first, second};
}

__device__ __forceinline__ void store_two(Bfloat16* to, float first, float second) {
  *reinterpret_cast<uint32_t*>(to) = two_bfloats(first, second);
}

/// A warp holds 16 rows from `corner`. A lane has two neighbours in every 8 columns, of two rows 8 apart.
template <int Count, class Sink>
__device__ __forceinline__ void store_to_sink(float (&sums)[Count], const Sink& sink, int2 corner,
                                              MatmulShape shape) {
  const int lane = threadIdx.x % warp_size;
  const auto row = [&](int i) { return corner.y + lane / 4 + i / 2 % 2 * 8; };
  const auto column = [&](int i) { return corner.x + lane % 4 * 2 + i / 4 * 8 + i % 2; };
  // All before the first store, and with no branch, so that whatever the sink loads is in flight together.
#pragma unroll
  for (int i = 0; i < Count; ++i)
    sums[i] = sink.finish(sums[i], min(row(i), shape.m - 1), min(column(i), shape.n - 1));
#pragma unroll
  for (int i = 0; i < Count; i += 2) {
    if (row(i) >= shape.m || column(i) >= shape.n) continue;
    auto* to = sink.c + row_start(row(i), shape.n) + column(i);
    using Stored = std::remove_pointer_t<decltype(to)>;
    if (shape.n % 2 == 0) {
      store_two(to, sums[i], sums[i + 1]);
    } else {
      to[0] = Stored(sums[i]);
      if (column(i + 1) < shape.n) to[1] = Stored(sums[i + 1]);
    }
  }
}

template <int Count, class Product>
__device__ __forceinline__ void store_sums(float (&sums)[Count], const Product& product, int part,
                                           int2 corner) {
  const MatmulShape shape = product.shape();
  if (product.parts.count == 1) return store_to_sink(sums, product.sink, corner, shape);
  store_to_sink(sums, Unchanged<float>{product.partial_sums + part * row_start(shape.m, shape.n)}, corner,
                shape);
}

}  // namespace photofinish::kernels
