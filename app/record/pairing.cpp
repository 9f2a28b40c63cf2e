#include "app/record/pairing.hpp"

#include <algorithm>

#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

using Turns = std::span<const Turn>;

const VariantResult* fastest_of(std::span<const VariantResult> variants, const auto& is_eligible) {
  const VariantResult* fastest = nullptr;
  for (const VariantResult& each : variants) {
    if (!has_usable_time(each) || !is_eligible(each)) continue;
    if (fastest == nullptr || each.timing.value().time_ns.median < fastest->timing.value().time_ns.median)
      fastest = &each;
  }
  return fastest;
}

/// Empty if the record has none.
Turns turns_of(const VariantResult& variant, std::optional<HostMemory> route) {
  const Timing& timing = variant.timing.value();
  if (!route || variant.side == Processor::cpu) return timing.turns;
  const Latency* whole = time_with_transfers(variant, *route);
  if (whole == nullptr) return {};
  if (whole->turns) return *whole->turns;
  return whole->median == timing.time_ns.median ? Turns(timing.turns) : Turns();
}

std::optional<Speedup> recorded_speedup(const Timing& timing, std::optional<HostMemory> route) {
  if (!route) return timing.speedup;
  const Route* found = timing.route(*route);
  return found == nullptr ? std::nullopt : found->end_to_end_speedup;
}

/// Round by round, with its verdict.
std::optional<Speedup> paired(const VariantResult& subject, const VariantResult& baseline,
                              std::optional<HostMemory> route) {
  const Turns theirs = turns_of(baseline, route);
  const Turns ours = turns_of(subject, route);
  if (theirs.empty() || ours.empty()) return std::nullopt;
  const Estimate ratio = paired_speedup(theirs, ours);
  const Difference difference =
      difference_of(stretched(ratio, cpu_sway(subject, baseline)), std::min(theirs.size(), ours.size()));
  return Speedup{ratio, baseline.label(), difference == Difference::tie,
                 difference == Difference::undecided ? std::optional(true) : std::nullopt};
}

}  // namespace

bool has_usable_time(const VariantResult& variant) {
  return variant.timing && variant.timing->impossible != true;
}

const VariantResult* choose_baseline(std::span<const VariantResult> variants,
                                     const std::optional<std::string>& name) {
  const auto is_named = [&](const VariantResult& each) { return each.name == name || each.label() == name; };
  const auto is_on_cpu = [](const VariantResult& each) {
    return each.side == Processor::cpu && each.old != true;
  };
  if (const VariantResult* named = fastest_of(variants, is_named)) return named;
  if (const VariantResult* cpu = fastest_of(variants, is_on_cpu)) return cpu;
  if (std::ranges::count_if(variants, has_usable_time) < 2) return nullptr;
  const VariantResult* library = fastest_of(variants, [](const VariantResult& each) { return each.library; });
  return library != nullptr ? library : &*std::ranges::find_if(variants, has_usable_time);
}

const Latency* time_with_transfers(const VariantResult& variant, HostMemory memory) {
  const Timing& timing = variant.timing.value();
  const Route* route = variant.side == Processor::cpu && !timing.routes.empty() ? &timing.routes.front()
                                                                                : timing.route(memory);
  return route == nullptr ? nullptr : &route->end_to_end_ns;
}

std::optional<Estimate> speedup_over(const VariantResult& subject, const VariantResult& baseline,
                                     std::optional<HostMemory> route) {
  const std::optional<Speedup> recorded = recorded_speedup(subject.timing.value(), route);
  if (recorded && recorded->baseline == baseline.label()) return recorded;
  if (&subject == &baseline) return Estimate{1, {1, 1}};
  if (std::optional<Speedup> by_rounds = paired(subject, baseline, route); by_rounds || !route)
    return by_rounds;
  const Latency* ours = time_with_transfers(subject, *route);
  const Latency* theirs = time_with_transfers(baseline, *route);
  return ours != nullptr && theirs != nullptr ? std::optional(ratio_of(*theirs, *ours)) : std::nullopt;
}

std::array<double, 2> cpu_sway(const VariantResult& subject, const VariantResult& baseline) {
  if (subject.side == baseline.side) return {1, 1};
  if (baseline.side == Processor::cpu) return quick_and_slow(baseline.timing.value().turns);
  const auto [quick, slow] = quick_and_slow(subject.timing.value().turns);
  return {1 / slow, 1 / quick};
}

void add_speedups(std::span<VariantResult> variants, const VariantResult& baseline) {
  for (VariantResult& variant : variants) {
    if (!variant.timing) continue;
    variant.timing->speedup = paired(variant, baseline, std::nullopt);
    for (Route& route : variant.timing->routes)
      route.end_to_end_speedup = paired(variant, baseline, route.host_memory);
  }
}

}  // namespace photofinish
