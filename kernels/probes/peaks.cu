// The arithmetic ceilings: enough independent chains of one instruction to hide its latency, and no memory.
#include "kernels/common/grid.cuh"
#include "kernels/probes/probes.hpp"

namespace photofinish::kernels {
namespace {

constexpr int threads = 256;
constexpr int blocks_per_sm = 2;
constexpr int chains = 8;
constexpr int fma_steps = 64;

/// No result is ever negative, but the compiler cannot know, and has to compute them all.
template <class T, int Count>
__device__ __forceinline__ void keep(const T (&values)[Count], float* sink) {
  T total = 0;
#pragma unroll
  for (const T value : values) total += value;
  if (total < 0) *sink = total;
}

template <class T>
__global__ void __launch_bounds__(threads) fma_chains(int repeats, T factor, float* sink) {
  T value[chains];
#pragma unroll
  for (int i = 0; i < chains; ++i) value[i] = threadIdx.x + i;
#pragma unroll 1
  for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma unroll
    for (int i = 0; i < fma_steps * chains; ++i) value[i % chains] = fma(value[i % chains], factor, T{1});
  }
  keep(value, sink);
}

/// Each step multiplies 16×8 by 8×8 in fp64; before Hopper, in four instructions.
__global__ void __launch_bounds__(threads)
    fp64_mma_chains([[maybe_unused]] int repeats, [[maybe_unused]] float* sink) {
#if __CUDA_ARCH__ >= 800
  double sum[chains * 4] = {};
  const double operand = 1.0 / (1 + threadIdx.x);
  for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma unroll
    for (int i = 0; i < chains * 4; i += 4) {
#if __CUDA_ARCH__ >= 900
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
          "{%0,%1,%2,%3};"
          : "+d"(sum[i]), "+d"(sum[i + 1]), "+d"(sum[i + 2]), "+d"(sum[i + 3])
          : "d"(operand));
#else
#pragma unroll
      for (int quarter = 0; quarter < 4; ++quarter) {
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
                     : "+d"(sum[i + quarter % 2 * 2]), "+d"(sum[i + quarter % 2 * 2 + 1])
                     : "d"(operand));
      }
#endif
    }
  }
  keep(sum, sink);
#endif
}

constexpr uint32_t two_halves = 0x2c002e00;  // Small positive fp16 numbers.

/// Each step multiplies 16×16 by 16×8, in fp16 with fp32 sums.
__global__ void __launch_bounds__(threads) mma_chains(int repeats, float* sink) {
  float sum[chains * 4] = {};
  [[maybe_unused]] const uint32_t operand = two_halves + threadIdx.x;
  for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma unroll
    for (int i = 0; i < chains * 4; i += 4) {
#if __CUDA_ARCH__ >= 800
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
          "{%0,%1,%2,%3};"
          : "+f"(sum[i]), "+f"(sum[i + 1]), "+f"(sum[i + 2]), "+f"(sum[i + 3])
          : "r"(operand));
#elif __CUDA_ARCH__ >= 750
      for (int half = 0; half < 2; ++half) {
        asm volatile(
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
            : "+f"(sum[i]), "+f"(sum[i + 1]), "+f"(sum[i + 2]), "+f"(sum[i + 3])
            : "r"(operand));
      }
#endif
    }
  }
  keep(sum, sink);
}

#define EIGHT_SUMS(i)                                                                                     \
  "+f"(sum[i]), "+f"(sum[i + 1]), "+f"(sum[i + 2]), "+f"(sum[i + 3]), "+f"(sum[i + 4]), "+f"(sum[i + 5]), \
      "+f"(sum[i + 6]), "+f"(sum[i + 7])

/// Hopper reaches its peak only through wgmma. Each step has four warps multiply 64×16 by 16×128.
__global__ void __launch_bounds__(threads, blocks_per_sm)
    wgmma_chains([[maybe_unused]] int repeats, [[maybe_unused]] float* sink) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  constexpr int words = 16 * 128 / 2;
  __shared__ __align__(128) uint32_t matrix[words];
  for (int i = threadIdx.x; i < words; i += threads) matrix[i] = two_halves + i % 256;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  // The address, then the strides between 8×8 pieces along K and along N, all in units of 16 bytes.
  const uint64_t descriptor = (__cvta_generic_to_shared(matrix) & 0x3ffff) >> 4 | 8ULL << 16 | 16ULL << 32;
  const uint32_t operand = two_halves + threadIdx.x;

  float sum[64] = {};
  for (int repeat = 0; repeat < repeats; ++repeat) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int step = 0; step < chains; ++step) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
          "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,"
          "%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,"
          "%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, {%64,%64,%64,%64}, %65, 1, 1, 1, 0;"
          : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24), EIGHT_SUMS(32), EIGHT_SUMS(40),
            EIGHT_SUMS(48), EIGHT_SUMS(56)
          : "r"(operand), "l"(descriptor));
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  }
  keep(sum, sink);
#endif
}

}  // namespace

template <class T>
double saturate_fma(int repeats, float* sink, Stream stream) {
  const int blocks = 2 * blocks_per_sm * multiprocessor_count();
  fma_chains<<<blocks, threads, 0, stream>>>(repeats, T(0.999), sink);
  return 2.0 * blocks * threads * repeats * fma_steps * chains;
}

template double saturate_fma<float>(int, float*, Stream);
template double saturate_fma<double>(int, float*, Stream);

double saturate_fp64_tensor_cores(int repeats, CodePath path, float* sink, Stream stream) {
  const int blocks = blocks_per_sm * multiprocessor_count();
  fp64_mma_chains<<<blocks, threads, 0, stream>>>(repeats, sink);
  return path.architecture < 800 ? 0 : 2.0 * blocks * (threads / warp_size) * repeats * chains * 16 * 8 * 8;
}

double saturate_tensor_cores(int repeats, CodePath path, float* sink, Stream stream) {
  const int blocks = blocks_per_sm * multiprocessor_count();
  const auto kernel = path.hopper_instructions ? wgmma_chains : mma_chains;
  kernel<<<blocks, threads, 0, stream>>>(repeats, sink);
  if (path.architecture < 750) return 0;
  const int warp_step_products = 16 * 16 * (path.hopper_instructions ? 128 : 8);
  return 2.0 * blocks * (threads / warp_size) * repeats * chains * warp_step_products;
}

}  // namespace photofinish::kernels
