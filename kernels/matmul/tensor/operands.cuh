// What the tensor-core kernels multiply, and how their sums leave the registers.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "kernels/matmul/sum_parts.cuh"

namespace photofinish::kernels {

/// Tensor cores are fed in pieces of 16 bytes.
template <class Number>
inline constexpr int piece_numbers = 16 / sizeof(Number);

/// A matrix whose rows are whole pieces, filled up with zeros. Most have one plane. Floats that were split
/// into halves have two, one after the other: the high parts, and the low ones.
template <class Number, int Planes = 1>
struct Operand {
  const Number* first;
  int rows;
  int columns;
  int pitch;

  [[nodiscard]] HOST_DEVICE std::size_t plane_size() const { return row_start(rows, pitch); }
};

/// Long rows are padded to whole cache lines, and short ones only as far as they must be.
template <class Number>
constexpr int padded_pitch(int columns) {
  return round_up(columns, (columns >= 512 ? 8 : 1) * piece_numbers<Number>);
}

template <class T, int Planes = 1, class Sink = Unchanged<T>>
struct TensorProduct {
  using Number = T;
  static constexpr int planes = Planes;

  Operand<T, Planes> a, b;
  Sink sink;
  SumOf<T>* partial_sums;
  Parts parts{};

  [[nodiscard]] HOST_DEVICE MatmulShape shape() const { return {a.rows, b.columns, a.columns}; }
};

/// The products of a high (0) and a low (1) part, smallest first, since a tensor core cuts off what falls
/// below its sum's last bit. Low times low lies below the last bit of a float.
template <int Planes, class Multiply>
__device__ __forceinline__ void for_each_plane_pair(const Multiply& multiply) {
  if constexpr (Planes == 2) {
    multiply(1, 0);
    multiply(0, 1);
  }
  multiply(0, 0);
}

/// Two sums, rounded to the type that is stored, for one store.
template <class T>
__device__ __forceinline__ auto two_rounded(SumOf<T> first, SumOf<T> second) {
  if constexpr (std::is_same_v<T, Bfloat16>) {
    return same_bits<uint32_t>(__floats2bfloat162_rn(first, second));
  } else if constexpr (std::is_same_v<T, Half>) {
    return same_bits<uint32_t>(__floats2half2_rn(first, second));
  } else {
    return std::conditional_t<std::is_same_v<T, float>, float2, double2>{first, second};
  }
}

/// A warp holds 16 rows of sums. A lane has two neighbours in every 8 columns, of two rows 8 apart.
__device__ __forceinline__ int2 place_of_sum(int2 corner, int nth) {
  const int lane = threadIdx.x % warp_size;
  return {corner.x + lane % 4 * 2 + nth / 4 * 8 + nth % 2, corner.y + lane / 4 + nth / 2 % 2 * 8};
}

template <class Sum, int Count, class Sink>
__device__ __forceinline__ void store_to_sink(Sum (&sums)[Count], const Sink& sink, int2 corner,
                                              MatmulShape shape) {
  bool has_nan[2] = {};
  // All before the first store, and with no branch, so that whatever the sink loads is in flight together.
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    const int2 place = place_of_sum(corner, i);
    sums[i] = sink.finish(sums[i], min(place.y, shape.m - 1), min(place.x, shape.n - 1));
    has_nan[i / 2 % 2] |= isnan(sums[i]);
  }
  using Stored = typename Sink::Stored;
  const int2 first = place_of_sum(corner, 0);
  Stored* const rows[]{sink.c + row_start(first.y, shape.n) + first.x,
                       sink.c + row_start(first.y + 8, shape.n) + first.x};
  const int room[]{first.y < shape.m ? shape.n - first.x : 0, first.y + 8 < shape.m ? shape.n - first.x : 0};
  for (int i = 0; i < 2; ++i) {
    if (has_nan[i] && room[i] > 0) sink.note_nan(first.y + 8 * i);
  }
  if (shape.n % 2 == 0) {
#pragma unroll
    for (int i = 0; i < Count; i += 2) {
      auto two = two_rounded<Stored>(sums[i], sums[i + 1]);
      if (i / 4 * 8 < room[i / 2 % 2]) *reinterpret_cast<decltype(two)*>(rows[i / 2 % 2] + i / 4 * 8) = two;
    }
  } else {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (const int x = i / 4 * 8 + i % 2; x < room[i / 2 % 2]) rows[i / 2 % 2][x] = Stored(sums[i]);
    }
  }
}

/// The sums of one part of K, where the warp holds 16 columns and not 16 rows, and the next 16 lie 64
/// further.
template <int Products, int Count, class Product>
__device__ __forceinline__ void store_turned_part(const float (&sums)[Products][Count],
                                                  const Product& product, int part, int2 corner) {
  const MatmulShape shape = product.shape();
  float* const to = product.partial_sums + part * row_start(shape.m, shape.n);
#pragma unroll
  for (int i = 0; i < Count * Products; ++i) {
    const auto [row, column] = place_of_sum({corner.y, corner.x + i % Products * 64}, i / Products);
    if (row < shape.m && column < shape.n) to[row * shape.n + column] = sums[i % Products][i / Products];
  }
}

template <class Sum, int Count, class Product>
__device__ __forceinline__ void store_sums(Sum (&sums)[Count], const Product& product, int part,
                                           int2 corner) {
  const MatmulShape shape = product.shape();
  if (product.parts.count == 1) return store_to_sink(sums, product.sink, corner, shape);
  store_to_sink(sums, Unchanged<Sum>{product.partial_sums + part * row_start(shape.m, shape.n)}, corner,
                shape);
}

}  // namespace photofinish::kernels
