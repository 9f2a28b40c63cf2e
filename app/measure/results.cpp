#include "app/measure/results.hpp"

#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

Latency latency_of(const Series& series) {
  std::vector<double> samples;
  for (const Turn& turn : series.turns)
    samples.insert(samples.end(), turn.samples_ns.begin(), turn.samples_ns.end());
  return {estimate_time(series.turns), quantile(samples, 0.99), samples.size()};
}

/// With nothing to transfer, a call is its own end-to-end time.
const Series& or_kernel(const Entrant& entrant, Series Entrant::* series) {
  return (entrant.*series).turns.empty() ? entrant.kernel : entrant.*series;
}

const Entrant* find_baseline(std::span<const Entrant> entrants, const std::optional<std::string>& name) {
  const Entrant* fastest = nullptr;
  for (const Entrant& entrant : entrants) {
    const bool eligible = name ? entrant.result.name == *name : entrant.result.side == Processor::cpu;
    if (!eligible || !entrant.racing()) continue;
    if (fastest == nullptr ||
        estimate_time(entrant.kernel.turns).median < estimate_time(fastest->kernel.turns).median) {
      fastest = &entrant;
    }
  }
  return fastest;
}

void add_speedups(Timing& timing, const Entrant& entrant, const Entrant& baseline) {
  const auto speedup = [&](const Series& theirs, const Series& own) {
    return speedup_over(baseline.result.label(), theirs.turns, own.turns);
  };
  timing.speedup = speedup(baseline.kernel, entrant.kernel);
  timing.end_to_end_speedup =
      speedup(or_kernel(baseline, &Entrant::end_to_end), or_kernel(entrant, &Entrant::end_to_end));
  const bool comparable = baseline.end_to_end.turns.empty() || !baseline.other_memory.turns.empty();
  if (timing.other_memory_end_to_end_ns && comparable) {
    timing.other_memory_end_to_end_speedup =
        speedup(or_kernel(baseline, &Entrant::other_memory), entrant.other_memory);
  }
}

Timing timing_of(const Entrant& entrant) {
  Timing timing{entrant.accuracy};
  const Latency kernel = latency_of(entrant.kernel);
  timing.iterations = entrant.kernel.calls;
  timing.samples = kernel.samples;
  timing.timer = entrant.kernel.timer->name();
  timing.time_ns = {kernel.median, kernel.ci95};
  timing.end_to_end_ns = latency_of(or_kernel(entrant, &Entrant::end_to_end));
  if (!entrant.other_memory.turns.empty())
    timing.other_memory_end_to_end_ns = latency_of(entrant.other_memory);
  if (!entrant.stream.turns.empty())
    timing.stream_frames_per_s = divide(timed_frames * 1e9, estimate_time(entrant.stream.turns));
  if (entrant.result.side == Processor::gpu) timing.startup_ns = entrant.startup_ns;
  timing.cache = entrant.arena->cache_use();
  timing.turns = entrant.kernel.turns;
  return timing;
}

}  // namespace

std::vector<VariantResult> summarise(std::span<const Entrant> entrants,
                                     const std::optional<std::string>& baseline) {
  const Entrant* reference = find_baseline(entrants, baseline);
  std::vector<VariantResult> results;
  for (const Entrant& entrant : entrants) {
    VariantResult& result = results.emplace_back(entrant.result);
    if (!entrant.racing()) continue;
    Timing& timing = result.timing.emplace(timing_of(entrant));
    if (reference != nullptr) add_speedups(timing, entrant, *reference);
  }
  return results;
}

}  // namespace photofinish
