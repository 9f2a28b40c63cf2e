#include "app/engine/5_results/changes.hpp"

#include <algorithm>
#include <vector>

#include "app/record/gate.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

const std::vector<Turn>& without_the_host(const VariantRun& run) {
  return (run.card_alone.turns.empty() ? run.kernel : run.card_alone).turns;
}

/// GPU time plus host time, for each round. Launch time alone is too noisy to compare.
std::vector<Turn> with_the_host(const VariantRun& run) {
  if (run.host.turns.empty()) return run.kernel.turns;
  std::vector<Turn> turns;
  for (const Turn& on_card : without_the_host(run)) {
    const auto on_host = std::ranges::find(run.host.turns, on_card.round, &Turn::round);
    if (on_host != run.host.turns.end())
      turns.push_back({on_card.round, {median(on_card.samples_ns) + median(on_host->samples_ns)}});
  }
  return turns;
}

}  // namespace

std::optional<Change> change_of(const VariantRun& run, std::span<const VariantRun> runs) {
  if (!run.variant.pair || run.variant.old) return std::nullopt;
  const auto old = std::ranges::find_if(runs, [&](const VariantRun& each) {
    return each.variant.old && each.variant.pair == run.variant.pair;
  });
  Change change;
  std::size_t rounds = 0;
  if (old != runs.end()) change.old = old->result.label();
  if (old != runs.end() && old->racing() && run.racing()) {
    change.time = paired_speedup(without_the_host(run), without_the_host(*old));
    const std::vector<Turn> whole = with_the_host(run);
    const std::vector<Turn> old_whole = with_the_host(*old);
    if (run.variant.on_gpu) change.with_host = paired_speedup(whole, old_whole);
    rounds = std::min(whole.size(), old_whole.size());
  }
  if (const auto& limit = run.race.conditions.limit_percent) change.gate = gate_of(change, rounds, *limit);
  return change;
}

bool gate_is_open(std::span<const VariantRun> runs) {
  return std::ranges::any_of(runs, [&](const VariantRun& run) {
    const std::optional<Change> change = change_of(run, runs);
    return change && change->time && change->gate == Gate::undecided;
  });
}

}  // namespace photofinish
