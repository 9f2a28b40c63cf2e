#include "app/engine/4_timing/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/record/statistics.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr std::size_t most_in_heats = 12;
constexpr std::size_t finalists = 5;
constexpr int heats = 8;

double call_ns_of(const VariantRun* run) { return run->kernel.demand.call_ns; }

/// Sorts them by the time of a call, and keeps the first `count`.
void keep_the_best(std::vector<VariantRun*>& contenders, std::size_t count) {
  std::erase_if(contenders, [](const VariantRun* run) { return !run->racing(); });
  std::ranges::stable_sort(contenders, {}, call_ns_of);
  for (; contenders.size() > count; contenders.pop_back()) {
    VariantRun& run = *contenders.back();
    if (run.result.name == run.race.conditions.baseline) continue;
    run.retire(Status::skipped,
               fmt::format("dropped after a short trial: about {} a call, against {} for the leader",
                           format_time(call_ns_of(&run)), format_time(call_ns_of(contenders.front()))));
  }
}

/// Interleaved, so drift hits all alike.
void time_in_heats(const std::vector<VariantRun*>& contenders) {
  std::map<VariantRun*, std::vector<double>> times_ns;
  for (int heat = 0; heat < heats; ++heat) {
    for (VariantRun* run : contenders) {
      throw_if_interrupted();
      run->attempt([&] {
        const Demand& demand = run->kernel.demand;
        const std::array batches{run->arena->next_batch(demand.batch), run->arena->next_batch(demand.batch)};
        const DeadlineScope watched = run->deadline(2 * demand.batch_ns());
        times_ns[run].push_back(run->kernel.timer->time(batches).back() / static_cast<double>(demand.batch));
      });
    }
  }
  for (const auto& [run, readings] : times_ns) run->kernel.demand.call_ns = std::max(median(readings), 1.0);
}

}  // namespace

void hold_heats(std::span<VariantRun> runs) {
  std::map<std::string, std::vector<VariantRun*>> contenders_by_kernel;
  for (VariantRun& run : runs) {
    if (const auto& kernel = run.result.kernel; kernel && kernel->tuning)
      contenders_by_kernel[kernel->tuning->kernel].push_back(&run);
  }
  for (auto& [name, contenders] : contenders_by_kernel) {
    contenders.front()->race.show("tuning " + name);
    const bool many = contenders.size() > few_tuned_rows;
    keep_the_best(contenders, most_in_heats);
    time_in_heats(contenders);
    keep_the_best(contenders, many ? finalists : few_tuned_rows);
    if (!contenders.empty()) contenders.front()->result.kernel.value().tuning.value().winner = true;
  }
}

}  // namespace photofinish
