// A warp's rectangle of C, for each type that tensor cores take. Each has the same members:
//
//   step                     how much of K one load() and one multiply() cover
//   a_together, b_together   the rows of a tile that one load reads
//   Fragments                a lane's registers for one step
//   load(fragments, stage, own, k), multiply(fragments), finish(product, part, corner)
#pragma once

#include "kernels/matmul/tensor/mma.cuh"
#include "kernels/matmul/tensor/operands.cuh"

namespace photofinish::kernels {

template <class Sum, int Rows, int Columns>
struct WarpRectangle {
  static constexpr int down = Rows / 16, across = Columns / 8;
  Sum sums[down][4 * across] = {};

  template <class Product>
  __device__ __forceinline__ void finish(const Product& product, int part, int2 corner) {
#pragma unroll
    for (int y = 0; y < down; ++y) store_sums(sums[y], product, part, {corner.x, corner.y + 16 * y});
  }
};

/// Numbers of 16 bits.
template <class Number, int Planes, int Rows, int Columns>
struct WarpSums : WarpRectangle<float, Rows, Columns> {
  static constexpr int step = 16, a_together = 8, b_together = 8;
  struct Fragments {
    uint32_t a[Planes][Rows / 16][4], b[Planes][Columns / 4];
  };

  template <class Stage>
  __device__ __forceinline__ static void load(Fragments& to, Stage& stage, int2 own, int k) {
    const int row = threadIdx.x % 16, column = threadIdx.x % warp_size / 16 * 8;
#pragma unroll
    for (int plane = 0; plane < Planes; ++plane) {
#pragma unroll
      for (int y = 0; y < Rows; y += 16)
        load_pieces<false>(to.a[plane][y / 16], stage.a[plane].at({column, own.y + row}, {k, y}));
#pragma unroll
      for (int x = 0; x < Columns; x += 16)
        load_pieces<true>(&to.b[plane][x / 4], stage.b[plane].at({own.x + column, row}, {x, k}));
    }
  }

  __device__ __forceinline__ void multiply(const Fragments& from) {
#pragma unroll
    for (int i = 0; i < this->down * this->across; ++i) {
      // Going back and forth lets every instruction reuse an operand of the one before.
      const int y = i / this->across, x = y % 2 == 0 ? i % this->across : this->across - 1 - i % this->across;
      float* sums = &this->sums[y][4 * x];
      // For fp32 accuracy, a tensor core sums only one step, and a rounding addition takes it from there.
      [[maybe_unused]] float step_sums[4] = {};
      for_each_plane_pair<Planes>([&](int a_plane, int b_plane) {
        warp_multiply_add<Number>(Planes == 1 ? sums : step_sums, from.a[a_plane][y],
                                  &from.b[b_plane][2 * x]);
      });
      if constexpr (Planes == 2) {
        for (int j = 0; j < 4; ++j) sums[j] += step_sums[j];
      }
    }
  }
};

template <int Rows, int Columns>
struct WarpSums<double, 1, Rows, Columns> : WarpRectangle<double, Rows, Columns> {
  static constexpr int step = 4, a_together = 4, b_together = 4;
  struct Fragments {
    double a[Rows / 8], b[Columns / 8];
  };

  template <class Stage>
  __device__ __forceinline__ static void load(Fragments& to, Stage& stage, int2 own, int k) {
    // nvcc 12.0 does not see a use between braces.
    [[maybe_unused]] const int line = threadIdx.x % warp_size / 4, depth = threadIdx.x % 4;
#pragma unroll
    for (int y = 0; y < Rows / 8; ++y) to.a[y] = *stage.a[0].at({depth, own.y + line}, {k, 8 * y});
#pragma unroll
    for (int x = 0; x < Columns / 8; ++x) to.b[x] = *stage.b[0].at({own.x + line, depth}, {8 * x, k});
  }

  __device__ __forceinline__ void multiply(const Fragments& from) {
#pragma unroll
    for (int y = 0; y < this->down; ++y) {
#pragma unroll
      for (int x = 0; x < this->across; ++x)
        warp_multiply_add(&this->sums[y][4 * x], &from.a[2 * y], from.b[x]);
    }
  }
};

}  // namespace photofinish::kernels
