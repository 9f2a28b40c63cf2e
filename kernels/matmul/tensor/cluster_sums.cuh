// A split K without a second kernel. The blocks of a cluster can read each other's shared memory, so each
// leaves its part of a tile's sums there, and then adds up some rows of all the parts, in a fixed order.
#pragma once

#include "kernels/matmul/tensor/mbarrier.cuh"
#include "kernels/matmul/tensor/operands.cuh"

namespace photofinish::kernels {

/// The padding puts a warp's rows in different banks.
template <class Tiling>
using PartSums = float[Tiling::rows][Tiling::columns + 8];

/// All consumers call this together. It overwrites the ring of stages.
template <class Tiling, int Count>
__device__ __forceinline__ void leave_part(const float (&sums)[Count], PartSums<Tiling>& part, int warp) {
  static_assert(sizeof part <= sizeof(Tiling::Shared::ring));
  asm volatile("bar.sync 1, %0;" ::"n"(Tiling::consumer_warps * warp_size) : "memory");
#pragma unroll
  for (int i = 0; i < Count; i += 2) {
    const int2 place = place_of_sum({0, warp * Tiling::warp_rows}, i);
    reinterpret_cast<float2&>(part[place.y][place.x]) = {sums[i], sums[i + 1]};
  }
}

__device__ __forceinline__ float4 load_from_block(const float* own_twin, int rank) {
  float4 four;
  asm volatile(
      "{ .reg .b32 twin;\n"
      "mapa.shared::cluster.u32 twin, %4, %5;\n"
      "ld.shared::cluster.v4.f32 {%0,%1,%2,%3}, [twin]; }"
      : "=f"(four.x), "=f"(four.y), "=f"(four.z), "=f"(four.w)
      : "r"(shared_address(own_twin)), "r"(rank));
  return four;
}

/// The whole cluster calls this together. C's rows are whole pieces.
template <class Tiling, int Parts, class Number>
__device__ __forceinline__ void add_cluster_parts(const PartSums<Tiling>& part, int rank, Number* c,
                                                  MatmulShape shape, int2 corner) {
  constexpr int fours_across = Tiling::columns / 4, fours = Tiling::rows * fours_across;
  constexpr int threads = Tiling::consumer_warps * warp_size, turns = ceil_div(fours, Parts * threads);
  constexpr int at_once = ceil_div(turns, ceil_div(turns * Parts, 24));
  asm volatile("barrier.cluster.arrive.release;\nbarrier.cluster.wait.acquire;" ::: "memory");
  if (threadIdx.x >= threads) return;
#pragma unroll 1
  for (int turn = 0; turn < turns; turn += at_once) {
    const auto nth = [&](int i) { return ((turn + i) * Parts + rank) * threads + int(threadIdx.x); };
    float4 terms[at_once][Parts];
#pragma unroll
    for (int i = 0; i < at_once * Parts; ++i) {
      const int four = min(nth(i / Parts), fours - 1);
      terms[i / Parts][i % Parts] =
          load_from_block(&part[four / fours_across][four % fours_across * 4], i % Parts);
    }
#pragma unroll
    for (int i = 0; i < at_once; ++i) {
      float4 sum = terms[i][0];
#pragma unroll
      for (int j = 1; j < Parts; ++j)
        sum = {sum.x + terms[i][j].x, sum.y + terms[i][j].y, sum.z + terms[i][j].z, sum.w + terms[i][j].w};
      const int row = corner.y + nth(i) / fours_across, column = corner.x + nth(i) % fours_across * 4;
      if (nth(i) < fours && row < shape.m && column < shape.n)
        *reinterpret_cast<uint2*>(c + row_start(row, shape.n) + column) = {two_rounded<Number>(sum.x, sum.y),
                                                                           two_rounded<Number>(sum.z, sum.w)};
    }
  }
}

}  // namespace photofinish::kernels
