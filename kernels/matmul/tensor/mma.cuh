// mma.sync: one instruction of a warp multiplies 16 rows by 8 columns, over a few values of K.
//
// The operands must lie in the lanes' registers in a fixed pattern, and ldmatrix puts them there from shared
// memory. The sums lie as place_of_sum() says.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "operators/numbers.hpp"

namespace photofinish::kernels {

/// Four pieces of 8 rows of 16 bytes. Each lane names one row of one piece, and gets a word of each.
template <bool Transposed>
__device__ __forceinline__ void load_pieces(uint32_t* to, const void* row) {
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
  }
}

/// Over 32 bytes of K. Of a float, the tensor core reads only the first 10 bits of the fraction: that is
/// TF32.
template <class Number>
__device__ __forceinline__ void warp_multiply_add(float* sums, const uint32_t* a, const uint32_t* b) {
#define MMA(shape, type)                                           \
  asm("mma.sync.aligned." shape ".row.col.f32." type "." type      \
      ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
  if constexpr (std::is_same_v<Number, Bfloat16>) {
    MMA("m16n8k16", "bf16");
  } else if constexpr (std::is_same_v<Number, Half>) {
    MMA("m16n8k16", "f16");
  } else {
    MMA("m16n8k8", "tf32");
  }
#undef MMA
}

/// Over four values of K. Before Hopper it takes an instruction for each 8 rows.
__device__ __forceinline__ void warp_multiply_add(double* sums, const double* a, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#else
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
        : "d"(a[i]), "d"(b));
  }
#endif
}

}  // namespace photofinish::kernels
