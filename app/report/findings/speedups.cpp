#include "app/report/findings/speedups.hpp"

#include <algorithm>

#include "app/record/names.hpp"

namespace photofinish {
namespace {

std::size_t shared_rounds(const TimedVariant& first, const TimedVariant& second) {
  return std::min(first.rounds(), second.rounds());
}

/// A variant's time and speedup by that route, as the record has them.
std::pair<std::optional<Latency>, std::optional<Speedup>> recorded_for(const TimedVariant& timed,
                                                                       HostMemory memory,
                                                                       const CaseResult& result) {
  const Timing& timing = *timed.timing;
  if (memory == result.params.host_memory) return {timing.end_to_end_ns, timing.end_to_end_speedup};
  if (!timed.on_gpu()) return {timing.end_to_end_ns, std::nullopt};
  if (memory == other(result.params.host_memory))
    return {timing.other_memory_end_to_end_ns, timing.other_memory_end_to_end_speedup};
  for (const Route& route : timing.routes.value_or(std::vector<Route>())) {
    if (route.host_memory == memory) return {route.end_to_end_ns, route.end_to_end_speedup};
  }
  return {};
}

double margin_between(const TimedVariant& first, const TimedVariant& second) {
  return paired_margin(first.timing->least_margin.value_or(0), second.timing->least_margin.value_or(0),
                       first.on_gpu() == second.on_gpu());
}

/// Paired round by round where the record allows; else only the two times are left.
std::optional<SpeedRatio> speed_with_transfers(const TimedVariant& subject, const TimedVariant& baseline,
                                               HostMemory memory, const CaseResult& result) {
  const std::size_t rounds = shared_rounds(subject, baseline);
  const auto [own, recorded] = recorded_for(subject, memory, result);
  if (recorded && recorded->baseline == baseline.label()) return speed_ratio(*recorded, rounds);
  if (subject == baseline) return speed_ratio({1, {1, 1}}, rounds);
  const std::optional<Latency> theirs = recorded_for(baseline, memory, result).first;
  if (!own || !theirs) return std::nullopt;
  if (!own->turns || !theirs->turns) return speed_ratio(ratio_of(*theirs, *own), rounds);
  return speed_ratio(widened(paired_speedup(*theirs->turns, *own->turns), margin_between(subject, baseline)),
                     rounds);
}

}  // namespace

SpeedRatio speed_ratio(const Estimate& ratio, std::size_t rounds, double margin) {
  return {ratio, difference_of(ratio, rounds, margin), rounds < fewest_for_interval};
}

std::string_view word_for(Difference difference) {
  static constexpr Names<4> words{"faster", "slower", "tie", "undecided"};
  return words.at(static_cast<std::size_t>(difference));
}

std::string_view how_to_decide(bool few_rounds) {
  static_assert(fewest_for_interval == 6);
  return few_rounds ? "there are too few rounds; use --iterations 6 or more"
                    : "the interval is too wide; raise --max-time, or --iterations if you gave that";
}

SpeedRatio speed_over(const TimedVariant& first, const TimedVariant& second) {
  const std::optional<Speedup>& recorded = first.timing->speedup;
  const double margin = margin_between(first, second);
  const Estimate ratio = recorded && recorded->baseline == second.label()
                             ? Estimate{recorded->median, recorded->ci95}
                             : widened(paired_speedup(second.timing->turns, first.timing->turns), margin);
  return speed_ratio(ratio, shared_rounds(first, second));
}

std::optional<Estimate> end_to_end_ns(const TimedVariant& timed, HostMemory memory,
                                      const CaseResult& result) {
  return recorded_for(timed, memory, result).first;
}

std::optional<SpeedRatio> Speedups::with(std::optional<HostMemory> transfers) const {
  if (!transfers) return kernel;
  return by_route.at(static_cast<std::size_t>(*transfers));
}

Speedups speedups_of(const TimedVariant& subject, const TimedVariant& baseline, const CaseResult& result) {
  Speedups speedups{subject, baseline, speed_over(subject, baseline)};
  for (std::size_t i = 0; i < speedups.by_route.size(); ++i)
    speedups.by_route.at(i) = speed_with_transfers(subject, baseline, static_cast<HostMemory>(i), result);
  return speedups;
}

std::optional<Speedups> gpu_against_cpu(const CaseResult& result) {
  const std::optional<TimedVariant> gpu = fastest_on(Processor::gpu, result);
  std::optional<TimedVariant> cpu = baseline_of(result);
  if (!cpu || cpu->on_gpu()) cpu = fastest_on(Processor::cpu, result);
  if (!cpu || !gpu) return std::nullopt;
  return speedups_of(*gpu, *cpu, result);
}

Lead lead_among(std::span<const TimedVariant> order) {
  Lead lead{order.front()};
  for (const TimedVariant& other : order.subspan(1)) {
    const SpeedRatio ratio = speed_over(lead.first, other);
    if (ratio.wins()) continue;
    (ratio.difference == Difference::tie ? lead.tied : lead.undecided).push_back(other);
    lead.few_rounds = lead.few_rounds || ratio.few_rounds;
  }
  return lead;
}

}  // namespace photofinish
