#include "cpu/probes.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cpu/copy_in_parts.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/probes.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void stream_bytes(const std::byte* from, std::byte* to, std::size_t bytes) {
  const hn::CappedTag<std::uint32_t, 16> words;
  const std::size_t step = hn::Lanes(words) * sizeof(std::uint32_t);
  std::size_t done = 0;
  for (; done + step <= bytes; done += step) {
    hn::Stream(hn::Load(words, reinterpret_cast<const std::uint32_t*>(from + done)), words,
               reinterpret_cast<std::uint32_t*>(to + done));
  }
  hwy::FlushStream();
  std::memcpy(to + done, from + done, bytes - done);
}

template <class T>
double fma_chains_of(int repeats) {
  using Floats = hn::FixedTag<T, HWY_MIN(HWY_LANES(T), 64 / sizeof(T))>;
  const Floats floats;
  volatile T opaque = 0.5F;
  const auto factor = hn::Set(floats, opaque);
  // NOLINTNEXTLINE(*-avoid-c-arrays): std::array would drop the type's attributes
  hn::Vec<Floats> values[fma_chain_count];
#pragma GCC unroll 24
  for (int i = 0; i < fma_chain_count; ++i) values[i] = hn::Set(floats, opaque + static_cast<T>(i));
  for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma GCC unroll 24
    for (auto& value : values) value = hn::MulAdd(value, factor, factor);
  }
#pragma GCC unroll 24
  for (const auto& value : values) opaque = hn::GetLane(hn::SumOfLanes(floats, value));
  return 2.0 * repeats * fma_chain_count * static_cast<double>(hn::Lanes(floats));
}

double fma_chains(int repeats, bool fp64) {
  return fp64 ? fma_chains_of<double>(repeats) : fma_chains_of<float>(repeats);
}

const char* target_name() { return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(stream_bytes);
HWY_EXPORT(fma_chains);
HWY_EXPORT(target_name);

void copy_streaming(std::span<const std::byte> from, std::span<std::byte> to) {
  copy_in_parts(from, to, HWY_DYNAMIC_DISPATCH(stream_bytes));
}

double saturate_fma(int repeats, bool fp64, Threads threads) {
  if (threads == Threads::one) return HWY_DYNAMIC_DISPATCH(fma_chains)(repeats, fp64);
  double flops = 0;
#pragma omp parallel reduction(+ : flops)
  flops += HWY_DYNAMIC_DISPATCH(fma_chains)(repeats, fp64);
  return flops;
}

const char* simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace photofinish::cpu
#endif
