#include "app/engine/5_results/results.hpp"

#include "app/engine/5_results/changes.hpp"
#include "app/record/names.hpp"
#include "app/record/pairing.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

Estimate time_of(const Series& series) { return estimate_time(series.turns); }

Latency latency_of(const Series& series) {
  std::vector<double> samples = series.single_calls_ns;
  for (const Turn& turn : series.single_calls_ns.empty() ? std::span(series.turns) : std::span<const Turn>())
    samples.insert(samples.end(), turn.samples_ns.begin(), turn.samples_ns.end());
  Latency latency{time_of(series), quantile(samples, 0.99), samples.size()};
  if (series.demand.counted) return latency;
  latency.turns.emplace();
  for (const Turn& turn : series.turns) latency.turns->push_back({turn.round, {median(turn.samples_ns)}});
  return latency;
}

Timing timing_of(const VariantRun& run) {
  Timing timing{run.accuracy};
  timing.iterations = run.kernel.calls;
  for (const Turn& turn : run.kernel.turns) timing.samples += turn.samples_ns.size();
  timing.timer = name_of(run.kernel.timer->kind());
  timing.time_ns = time_of(run.kernel);
  if (const std::vector<double>& readings = run.host.single_calls_ns; !readings.empty())
    timing.host_ns = Latency{estimate_median(readings), std::ranges::max(readings), readings.size()};
  if (!run.host.turns.empty()) timing.host_ns = latency_of(run.host);
  if (!run.card_alone.turns.empty()) timing.kernel_ns = time_of(run.card_alone);
  if (!run.moves_data) timing.routes = {{run.race.conditions.host_memory, latency_of(run.kernel)}};
  for (const auto& [memory, series] : run.routes) {
    if (!series.turns.empty()) timing.routes.push_back({memory, latency_of(series)});
  }
  timing.paced = run.paced;
  timing.streams = run.streams;
  const DeclaredCase& declared = run.race.loaded.declared;
  if (declared.decodes && declared.stages.empty()) timing.decode_ns = timing.time_ns.median;
  if (!run.stream.turns.empty())
    timing.stream_frames_per_s = divide(declared.batch * timed_frames * 1e9, time_of(run.stream));
  if (run.result.side == Processor::gpu) timing.startup_ns = run.startup_ns;
  timing.cache = run.arena->cache_use();
  timing.turns = run.kernel.turns;
  return timing;
}

}  // namespace

std::vector<VariantResult> summarise(std::span<const VariantRun> runs,
                                     const std::optional<std::string>& baseline) {
  std::vector<VariantResult> results;
  for (const VariantRun& run : runs) {
    VariantResult& result = results.emplace_back(run.result);
    result.change = change_of(run, runs);
    if (run.racing()) result.timing = timing_of(run);
  }
  // Scripts expect `speedup` over the CPU or --baseline. Any fallback baseline is for reports alone.
  const VariantResult* chosen = choose_baseline(results, baseline);
  if (chosen != nullptr &&
      (baseline ? chosen->name == *baseline : chosen->side == Processor::cpu && chosen->old != true))
    add_speedups(results, *chosen);
  return results;
}

}  // namespace photofinish
