#include "app/measure/qualifying.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/gpu/profiler.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double telling_call_ns = 20e6;  // A small case this long is no longer mostly overhead.
constexpr int halvings_per_step = 2;

/// The operations that even plain code on a slow machine gets through in a blink.
double harmless_operations(Processor side) { return side == Processor::cpu ? 2e7 : 1e10; }

/// A CPU's first call is as good as any other once it is long. A GPU's may include loading a library.
double trusted_first_call_ns(Processor side) { return side == Processor::cpu ? 50e6 : 2e9; }

/// Skips each racing entrant that is not admitted when its times are multiplied by `optimism`.
void leave_out(std::span<Entrant> entrants, const Stopping& stopping, double optimism) {
  std::vector<Entrant*> racing;
  std::vector<Candidate> candidates;
  for (Entrant& entrant : entrants) {
    if (!entrant.racing()) continue;
    double least_ns = least_time_ns(entrant.kernel.demand, stopping);
    for (const Series* series : entrant.series()) {
      if (series != &entrant.kernel) least_ns += least_time_ns(series->demand, stopping);
    }
    racing.push_back(&entrant);
    candidates.push_back(
        {entrant.result.side, entrant.variant->named, entrant.kernel.demand.call_ns, least_ns * optimism});
  }
  const std::vector<bool> admitted = admit(candidates, stopping);
  for (std::size_t i = 0; i < racing.size(); ++i) {
    if (admitted[i] || candidates[i].call_ns == 0) continue;
    const char* fix = stopping.iterations ? "name it in --variants to wait for it" : "raise --max-time";
    racing[i]->retire(Status::skipped, fmt::format("too slow: about {} a call, so at least {}; {}",
                                                   format_time(candidates[i].call_ns),
                                                   format_time(candidates[i].least_ns / optimism), fix));
  }
}

/// A short budget goes to the variants, and not to the other kind of host memory or a stream.
void drop_costly_extras(std::span<Entrant> entrants, const Stopping& stopping) {
  std::vector<Series*> extras;
  double least_ns = 0;
  for (Entrant& entrant : entrants) {
    for (Series* series : {&entrant.other_memory, &entrant.stream}) {
      if (!series->timer) continue;
      extras.push_back(series);
      least_ns += least_time_ns(series->demand, stopping);
    }
  }
  if (!stopping.budget_ns || least_ns < *stopping.budget_ns / 2) return;
  for (Series* series : extras) series->timer.reset();
}

/// Returns the call's time by the host's clock.
double checked_call(Entrant& entrant, const Spectator& spectator) {
  Arena& arena = *entrant.arena;
  arena.reset(Check::before_timing);
  double call_ns = 0;
  in_profiler_range(entrant.result.label(), [&] {
    call_ns = arena.side().call_once(entrant.runner.call, arena.operands(0, entrant.runner));
  });
  if (spectator.output) spectator.output(entrant.result, arena.first_output());
  entrant.accuracy = arena.inspect(entrant.runner, 1);
  return call_ns;
}

}  // namespace

void try_small_cases(Entrant& entrant, const Job& job, const Conditions& conditions) {
  Side& side = entrant.arena->side();
  if (conditions.profile && side.processor() == Processor::gpu) return;
  Setting setting = side.setting(entrant.variant->block);
  const double excess = std::max(1.0, job.operations / harmless_operations(side.processor()));
  bool first = true;
  for (setting.halvings = static_cast<int>(std::log2(excess)); setting.halvings >= halvings_per_step;
       setting.halvings -= halvings_per_step) {
    throw_if_interrupted();
    const Runner runner = entrant.variant->prepare(setting);
    if (runner.scratch_bytes > entrant.arena->scratch_bytes()) continue;
    const Operands operands = entrant.arena->operands(0, runner);
    const double first_ns = side.call_once(runner.call, operands);
    const double call_ns = std::min(first_ns, side.call_once(runner.call, operands));
    if (std::exchange(first, false)) entrant.startup_ns += first_ns - call_ns;
    if (call_ns >= telling_call_ns) {
      entrant.kernel.demand.call_ns = std::ldexp(call_ns, setting.halvings);
      return;
    }
  }
}

void leave_out_the_hopeless(std::span<Entrant> entrants, const Stopping& stopping) {
  leave_out(entrants, stopping, 0.5);
}

void qualify(Entrant& entrant, const Conditions& conditions, const Spectator& spectator) {
  Arena& arena = *entrant.arena;
  double first_call_ns = 0;
  try {
    first_call_ns = checked_call(entrant, spectator);
  } catch (const WrongAnswer&) {
    if (!entrant.runner.second_choice) throw;
    entrant.runner.call = entrant.runner.second_choice;
    std::optional<std::string>& note = entrant.result.note;
    note =
        fmt::format("{}its fastest call is wrong here, so its next fastest races", note ? *note + "; " : "");
    first_call_ns = checked_call(entrant, spectator);
  }
  if (entrant.variant->block && !entrant.runner.launch) {
    entrant.result.launches = arena.side().launches(entrant.runner.call, arena.operands(0, entrant.runner));
  }
  if (conditions.profile) throw Unavailable(std::string(profiled_reason));

  Series& kernel = entrant.kernel;
  kernel.timer = arena.side().make_timer(arena.rotation(entrant.runner));
  kernel.demand = {.call_ns = first_call_ns, .side = entrant.result.side};
  calibrate(kernel, arena, conditions.stopping);
  entrant.startup_ns += std::max(0.0, first_call_ns - kernel.demand.call_ns);
}

void calibrate(Series& series, Arena& arena, const Stopping& stopping) {
  Demand& demand = series.demand;
  constexpr int most_steps = 4;
  for (int step = 0; step < most_steps && demand.call_ns < trusted_first_call_ns(demand.side); ++step) {
    throw_if_interrupted();
    std::vector<Batch> batches{arena.next_batch(demand.batch)};
    if (demand.call_ns < telling_call_ns) batches.push_back(arena.next_batch(demand.batch));
    const double batch_ns = std::ranges::min(series.timer->time(batches));
    demand.call_ns = std::max(batch_ns / static_cast<double>(demand.batch), 1.0);
    const std::uint64_t batch = batch_size(demand.call_ns, series.timer->max_batch(), stopping);
    if (std::exchange(demand.batch, batch) == batch) break;
  }
}

void allot_time(std::span<Entrant> entrants, const Stopping& stopping) {
  drop_costly_extras(entrants, stopping);
  leave_out(entrants, stopping, 1);
  std::vector<Series*> all;
  std::vector<Demand> demands;
  for (Entrant& entrant : entrants) {
    if (!entrant.racing()) continue;
    for (Series* series : entrant.series()) {
      all.push_back(series);
      demands.push_back(series->demand);
    }
  }
  const std::vector<Quota> quotas = share_out(demands, stopping);
  for (std::size_t i = 0; i < all.size(); ++i) all[i]->quota = quotas[i];
}

}  // namespace photofinish
