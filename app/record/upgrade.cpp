#include "app/record/upgrade.hpp"

#include <algorithm>

#include "app/record/pairing.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

/// Returns whether each of its times had the turns for that.
bool estimate_again(Timing& timing) {
  timing.time_ns = estimate_time(timing.turns);
  bool all = true;
  for (Route& route : timing.routes) {
    Latency& time_ns = route.end_to_end_ns;
    if (time_ns.turns) {
      static_cast<Estimate&>(time_ns) = estimate_time(*time_ns.turns);
    } else if (time_ns.median == timing.time_ns.median) {  // Nothing was transferred.
      time_ns.ci95 = timing.time_ns.ci95;
    } else {
      all = false;
    }
  }
  return all;
}

void remove_margins_from(CaseResult& result) {
  bool can_pair = true;
  const VariantResult* baseline = nullptr;
  for (VariantResult& variant : result.variants) {
    if (!variant.timing) continue;
    can_pair = estimate_again(*variant.timing) && can_pair;
    if (variant.timing->speedup && variant.timing->speedup->baseline == variant.label()) baseline = &variant;
  }
  if (baseline != nullptr && can_pair) add_speedups(result.variants, *baseline);
  std::erase_if(result.warnings, [](const Warning& warning) { return warning.code == "two-speeds"; });
}

}  // namespace

void remove_margins(Record& record) {
  std::ranges::for_each(record.cases, remove_margins_from);
  std::erase_if(record.warnings, [](const Warning& warning) { return warning.code == "shared-cores"; });
}

void mark_skips(Record& record) {
  for (CaseResult& result : record.cases) {
    for (VariantResult& variant : result.variants) {
      if (variant.status != Status::skipped) continue;
      if (variant.reason.starts_with("too slow")) variant.skip = Skip::too_slow;
      if (variant.reason.starts_with("right answer; called once")) variant.skip = Skip::profiled;
    }
  }
}

void mark_impossible_times(Record& record) {
  for (CaseResult& result : record.cases) {
    if (std::ranges::count(result.warnings, "above-peak", &Warning::code) == 0) continue;
    for (VariantResult& variant : result.variants) {
      std::optional<Timing>& timing = variant.timing;
      if (timing && !timing->impossible && timing->ceiling.bound == Bound::compute &&
          timing->ceiling.fraction > 1.02)
        timing->impossible = true;
    }
  }
}

}  // namespace photofinish
