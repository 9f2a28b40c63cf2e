#include "app/engine/4_timing/admission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/record/names.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Kernel plus end-to-end time. The other host memory and the frame stream are extras.
VariantCost cost_of(const VariantRun& run, const Stopping& stopping) {
  double least_ns = least_time_ns(run.kernel.demand, stopping);
  for (const Series* series : {&run.card_alone, run.end_to_end()}) {
    if (series != nullptr && series->timer) least_ns += least_time_ns(series->demand, stopping);
  }
  return {run.result.side, run.variant.named || run.variant.kernel.has_value(), run.kernel.demand.call_ns,
          least_ns};
}

/// Skips each variant that is not admitted when its times are multiplied by `optimism`.
void leave_out(std::span<VariantRun> runs, const Stopping& stopping, double optimism) {
  std::vector<VariantRun*> racing;
  std::vector<VariantCost> costs;
  for (VariantRun& run : runs) {
    if (!run.racing() || run.kernel.demand.call_ns == 0) continue;
    racing.push_back(&run);
    costs.push_back(cost_of(run, stopping));
    costs.back().least_ns *= optimism;
  }
  const std::vector<bool> admitted = admit(costs, stopping);
  for (std::size_t i = 0; i < racing.size(); ++i) {
    if (!admitted[i]) racing[i]->skip(Skip::too_slow, "");
  }
}

/// A round --max-time that fits this variant and all quicker ones, with a margin for a slower run.
double enough_seconds(const VariantRun& slow, std::span<const VariantRun> runs, const Stopping& stopping) {
  constexpr double room = 1.5;
  double needed_ns = 0;
  for (const VariantRun& run : runs) {
    const VariantCost cost = cost_of(run, stopping);
    if (!(run.racing() || run.result.skip == Skip::too_slow) ||
        cost.call_ns > room * slow.kernel.demand.call_ns)
      continue;
    const bool transfers_unknown = run.variant.on_gpu && run.end_to_end() == nullptr;
    needed_ns += (transfers_unknown ? 2 : 1) * cost.least_ns;
  }
  const double seconds = room * needed_ns / 1e9;
  const double step = std::pow(10, std::floor(std::log10(seconds)));
  return std::ceil(seconds / step) * step;
}

void explain_the_slow(std::span<VariantRun> runs, const Stopping& stopping) {
  for (VariantRun& run : runs) {
    const VariantCost cost = cost_of(run, stopping);
    if (run.result.skip == Skip::too_slow) {
      const double seconds = enough_seconds(run, runs, stopping);
      const bool budget_would_do = !stopping.iterations && seconds <= longest_budget_s;
      run.result.reason = fmt::format(
          "too slow: about {} a call; {}name it in --variants to wait for it", format_time(cost.call_ns),
          budget_would_do ? fmt::format("give --max-time {:g}, or ", seconds) : "");
    } else if (run.racing() && cost.named && !run.race.conditions.is_stage && stopping.budget_ns &&
               cost.least_ns > *stopping.budget_ns) {
      run.add_note(
          fmt::format("it was named, so it ran for {}, past --max-time", format_time(cost.least_ns)));
    }
  }
}

/// A short budget drops the frame stream and the other kind of host memory. The fastest variant keeps both
/// kinds, which the verdict needs.
void drop_costly_extras(std::span<VariantRun> runs, const Stopping& stopping) {
  std::vector<Series*> extras;
  double extras_ns = 0;
  double others_ns = 0;
  for (VariantRun& run : runs) {
    if (!run.racing()) continue;
    others_ns += cost_of(run, stopping).least_ns;
    if (run.end_to_end() == nullptr) continue;  // Its only transfer time must stay.
    for (Series* series : {&run.routes[other(run.race.conditions.host_memory)], &run.stream}) {
      if (!series->timer || (series != &run.stream && may_be_fastest(run, runs, 1.1))) continue;
      extras.push_back(series);
      extras_ns += least_time_ns(series->demand, stopping);
    }
  }
  const bool routes_named = !runs.empty() && !runs.front().race.conditions.more_routes.empty();
  if (!stopping.budget_ns || routes_named || extras_ns + std::max(extras_ns, others_ns) < *stopping.budget_ns)
    return;
  for (Series* series : extras) series->timer.reset();
}

}  // namespace

bool may_be_fastest(const VariantRun& run, std::span<const VariantRun> runs, double margin) {
  return std::ranges::none_of(runs, [&](const VariantRun& rival) {
    return rival.racing() && rival.variant.on_gpu && (!run.variant.kernel || rival.variant.kernel) &&
           margin * rival.kernel.demand.call_ns < run.kernel.demand.call_ns;
  });
}

void leave_out_the_hopeless(std::span<VariantRun> runs, const Stopping& stopping) {
  leave_out(runs, stopping, 0.5);
}

void allot_time(std::span<VariantRun> runs, const Stopping& stopping) {
  leave_out(runs, stopping, 1);
  explain_the_slow(runs, stopping);
  drop_costly_extras(runs, stopping);
  std::vector<Series*> all;
  std::vector<Demand> demands;
  for (VariantRun& run : runs) {
    if (!run.racing()) continue;
    for (Series* series : run.series()) {
      all.push_back(series);
      demands.push_back(series->demand);
    }
  }
  const std::vector<Quota> quotas = share_out(demands, stopping);
  for (std::size_t i = 0; i < all.size(); ++i) all[i]->quota = quotas[i];
}

}  // namespace photofinish
