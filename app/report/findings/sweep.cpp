#include "app/report/findings/sweep.hpp"

#include <algorithm>
#include <cmath>

namespace photofinish {
namespace {

bool same_but_for_size(const CaseResult& first, const CaseResult& second) {
  const auto without_size = [](Params params) {
    params.size.clear();
    params.values.erase("reference_hash");
    return params;
  };
  return first.workload == second.workload && without_size(first.params) == without_size(second.params);
}

}  // namespace

std::vector<Sweep> sweeps_of(std::span<const CaseResult> cases) {
  std::vector<Sweep> sweeps;
  for (const CaseResult& result : cases) {
    if (sweeps.empty() || !same_but_for_size(*sweeps.back().back(), result)) sweeps.emplace_back();
    sweeps.back().push_back(&result);
  }
  for (Sweep& sweep : sweeps) {
    std::ranges::stable_sort(
        sweep, {}, [](const CaseResult* each) { return std::pair(each->work.flops, each->work.bytes); });
  }
  return sweeps;
}

BreakEven break_even(const Sweep& sweep, Estimate Duel::* speedup) {
  BreakEven found;
  for (const CaseResult* result : sweep) {
    const std::optional<Duel> duel = duel_of(*result);
    if (!duel) continue;
    ++found.compared;
    if (!wins(*duel.*speedup)) {
      found = {found.compared, nullptr, result, found.wins_below || found.from != nullptr};
    } else if (found.from == nullptr) {
      found.from = result;
    }
  }
  return found;
}

std::optional<double> payback_calls(const Duel& duel, const Machine& machine) {
  const double saved_ns = duel.cpu.time_ns() - duel.gpu.timing->end_to_end_ns.median;
  if (!wins(duel.end_to_end_speedup) || saved_ns <= 0) return std::nullopt;
  return std::max(1.0, std::ceil(startup_ns(duel.gpu, machine) / saved_ns));
}

}  // namespace photofinish
