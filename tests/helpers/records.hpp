// Records with chosen figures, for testing what is concluded from them.
#pragma once

#include <fmt/format.h>

#include "app/record/record.hpp"
#include "app/record/statistics.hpp"

namespace photofinish::test {

inline Estimate within(double median, double margin = 0.001) {
  return {median, {median * (1 - margin), median * (1 + margin)}};
}

/// Six rounds, each of the same time.
inline VariantResult timed_variant(const std::string& name, double time_ns, double end_to_end_ns,
                                   double baseline_ns) {
  const auto over_cpu = [&](double own_ns) { return Speedup{within(baseline_ns / own_ns), "cpu-tuned"}; };
  Timing timing{.iterations = 100'000'000,
                .time_ns = within(time_ns),
                .speedup = over_cpu(time_ns),
                .routes = {{HostMemory::pinned, {within(end_to_end_ns)}, over_cpu(end_to_end_ns)}},
                .ceiling = {Bound::memory, 0.9},
                .cache = {CacheState::cold}};
  for (int round = 0; round < fewest_for_interval; ++round) timing.turns.push_back({round, {time_ns}});
  return {.name = name,
          .side = name.starts_with("cpu") ? Processor::cpu : Processor::gpu,
          .status = Status::ok,
          .timing = timing};
}

/// cpu-tuned, which is the baseline, and gpu-tuned.
inline CaseResult cpu_and_gpu(int size, double cpu_ns, double kernel_ns, double end_to_end_ns) {
  return {.workload = "blur",
          .params = {.size = fmt::format("{0}x{0}", size)},
          .work = {.bytes = 2.0 * size * size},
          .variants = {timed_variant("cpu-tuned", cpu_ns, cpu_ns, cpu_ns),
                       timed_variant("gpu-tuned", kernel_ns, end_to_end_ns, cpu_ns)}};
}

/// gpu-tuned and the library cublas, with no baseline. Transfers take most of the time.
inline CaseResult gpu_and_library(int size, double kernel_ns, double library_ns) {
  CaseResult result = cpu_and_gpu(size, 1, 1, 1);
  result.variants = {timed_variant("gpu-tuned", kernel_ns, 25 * kernel_ns, 1),
                     timed_variant("cublas", library_ns, 25 * library_ns, 1)};
  result.variants[1].library = true;
  for (VariantResult& variant : result.variants)
    variant.timing.value().speedup = variant.timing.value().routes[0].end_to_end_speedup = std::nullopt;
  return result;
}

inline Timing& timing_of(CaseResult& result, std::size_t variant) {
  return result.variants.at(variant).timing.value();
}

/// Gives the second variant a time from pageable memory.
inline CaseResult with_pageable(CaseResult result, double end_to_end_ns) {
  timing_of(result, 1).routes.push_back({HostMemory::pageable, {within(end_to_end_ns)}});
  return result;
}

/// Gives the second variant times from staged and from mapped memory.
inline CaseResult with_routes(CaseResult result, const Estimate& staged_ns, const Estimate& mapped_ns) {
  timing_of(result, 1).routes.push_back({HostMemory::staged, {staged_ns}});
  timing_of(result, 1).routes.push_back({HostMemory::mapped, {mapped_ns}});
  return result;
}

/// Its context takes a second to start, and an empty launch a microsecond.
inline Machine machine_with_card() {
  return {.gpu = GpuInfo{.name = "A card",
                         .context_ns = 1e9,
                         .peaks = Peaks{within(1e12), {}, within(1000), within(1e12)}}};
}

}  // namespace photofinish::test
