// Takes the place of probes.cpp in a build without Highway, with the compiler's own vectors.
#include "cpu/probes.hpp"

namespace photofinish::cpu {
namespace {

/// It is inlined, and so compiled for the instruction set of its caller.
template <class T, int Bytes>
[[gnu::always_inline]] inline double chains_of(int repeats) {
  using Vector [[gnu::vector_size(Bytes)]] = T;
  volatile T opaque = 0.5F;
  const Vector factor = Vector{} + T{opaque};
  Vector values[fma_chain_count];  // NOLINT(*-avoid-c-arrays): std::array would drop the type's attributes
#pragma GCC unroll 24
  for (Vector& value : values) value = Vector{} + T{opaque};
  for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma GCC unroll 24
    for (Vector& value : values) value = value * factor + factor;
  }
#pragma GCC unroll 24
  for (const Vector& value : values) {
    [[maybe_unused]] const volatile Vector kept = value;
  }
  return 2.0 * repeats * fma_chain_count * Bytes / sizeof(T);
}

template <int Bytes>
[[gnu::always_inline]] inline double chains(int repeats, bool fp64) {
  return fp64 ? chains_of<double, Bytes>(repeats) : chains_of<float, Bytes>(repeats);
}

struct Simd {
  const char* name;
  double (*saturate)(int repeats, bool fp64);
};

#ifdef __x86_64__
[[gnu::target("avx512f")]] double avx512_chains(int repeats, bool fp64) { return chains<64>(repeats, fp64); }
[[gnu::target("avx2,fma")]] double avx2_chains(int repeats, bool fp64) { return chains<32>(repeats, fp64); }

Simd widest() {
  if (__builtin_cpu_supports("avx512f")) return {"AVX-512", avx512_chains};
  return __builtin_cpu_supports("avx2") ? Simd{"AVX2", avx2_chains} : Simd{"SSE2", chains<16>};
}
#else
Simd widest() { return {"NEON", chains<16>}; }
#endif

}  // namespace

/// The C library's memcpy streams by itself, on parts that are large enough.
void copy_streaming(std::span<const std::byte> from, std::span<std::byte> to) { copy_cached(from, to); }

double saturate_fma(int repeats, bool fp64, Threads threads) {
  if (threads == Threads::one) return widest().saturate(repeats, fp64);
  double flops = 0;
#pragma omp parallel reduction(+ : flops)
  flops += widest().saturate(repeats, fp64);
  return flops;
}

const char* simd_target() { return widest().name; }

}  // namespace photofinish::cpu
