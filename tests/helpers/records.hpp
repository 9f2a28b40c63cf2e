// Records with chosen figures, for testing what is concluded from them.
#pragma once

#include <fmt/format.h>

#include "app/record/record.hpp"
#include "app/record/statistics.hpp"

namespace photofinish::test {

inline Estimate within(double median, double margin = 0.001) {
  return {median, {median * (1 - margin), median * (1 + margin)}};
}

inline VariantResult finisher(const std::string& name, double time_ns, double end_to_end_ns,
                              double baseline_ns) {
  const auto over_cpu = [&](double own_ns) {
    const Estimate ratio = within(baseline_ns / own_ns);
    return Speedup{ratio, "cpu-tuned", is_tie(ratio)};
  };
  const Timing timing{.iterations = 100'000'000,
                      .time_ns = within(time_ns),
                      .end_to_end_ns = {within(end_to_end_ns)},
                      .speedup = over_cpu(time_ns),
                      .end_to_end_speedup = over_cpu(end_to_end_ns),
                      .ceiling = {Bound::memory, 0.9},
                      .cache = {CacheState::cold},
                      .turns = {{0, {time_ns}}}};
  return {.name = name,
          .side = name.starts_with("cpu") ? Processor::cpu : Processor::gpu,
          .status = Status::ok,
          .timing = timing};
}

/// cpu-tuned against gpu-tuned.
inline CaseResult duel(int size, double cpu_ns, double kernel_ns, double end_to_end_ns) {
  return {.workload = "blur",
          .params = {.size = fmt::format("{0}x{0}", size)},
          .work = {.bytes = 2.0 * size * size},
          .variants = {finisher("cpu-tuned", cpu_ns, cpu_ns, cpu_ns),
                       finisher("gpu-tuned", kernel_ns, end_to_end_ns, cpu_ns)}};
}

/// Its context takes a second to start, and an empty launch a microsecond.
inline Machine machine_with_card() {
  return {.gpu = GpuInfo{.name = "A card",
                         .context_ns = 1e9,
                         .peaks = Peaks{within(1e12), {}, within(1000), within(1e12)}}};
}

}  // namespace photofinish::test
