#include "app/engine/4_timing/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "app/engine/3_checks/new_inputs.hpp"
#include "app/engine/3_checks/timed_outputs.hpp"
#include "app/engine/5_results/changes.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

constexpr double longest_chunk_ns = 200e6;  // A long turn is split up, to check for Ctrl-C.

/// To a hundredth of a nanosecond, which keeps the result file short. A time is never zero or less.
double rounded_ns(double time_ns) { return std::max(std::round(time_ns * 100) / 100, 0.01); }

/// The mean of a batch hides a slow call, so a percentile needs calls that are timed one by one.
std::uint64_t time_single_calls(VariantRun& run, Series& series, std::uint64_t affordable) {
  constexpr std::uint64_t enough = 200;
  std::vector<Batch> calls(std::min(affordable, enough));
  std::ranges::generate(calls, [&] { return run.arena->next_batch(1); });
  const DeadlineScope watched = run.deadline(series.demand.batch_ns());
  std::ranges::transform(series.timer->time(calls), std::back_inserter(series.single_calls_ns), rounded_ns);
  return calls.size();
}

/// Returns the calls made, untimed ones included.
std::uint64_t take_turn(VariantRun& run, Series& series, int round) {
  Arena& arena = *run.arena;
  Demand& demand = series.demand;
  std::vector<std::uint64_t> sizes = turn_batches(demand, series.quota, run.race.conditions.stopping, round);
  const std::uint64_t untimed = warm_up_batches(demand, sizes.size());
  sizes.insert(sizes.begin(), untimed, demand.batch);
  const auto chunk_batches = 1 + static_cast<std::size_t>(longest_chunk_ns / demand.batch_ns());

  Turn turn{.round = round};
  std::uint64_t calls = 0;
  arena.side().begin_turn();
  for (std::size_t first = 0; first < sizes.size(); first += chunk_batches) {
    throw_if_interrupted();
    std::vector<Batch> batches;
    for (std::size_t i = first; i < std::min(first + chunk_batches, sizes.size()); ++i) {
      batches.push_back(arena.next_batch(sizes[i]));
    }
    const DeadlineScope watched = run.deadline(demand.batch_ns() * static_cast<double>(batches.size()));
    const std::vector<double> times_ns = series.timer->time(batches);
    for (std::size_t i = 0; i < batches.size(); ++i) {
      calls += batches[i].calls;
      if (first + i < untimed) continue;
      series.calls += batches[i].calls;
      turn.samples_ns.push_back(rounded_ns(times_ns[i] / static_cast<double>(batches[i].calls)));
    }
  }
  if (demand.batch > 1 && demand.side == Processor::cpu)
    calls += time_single_calls(run, series, calls / 8 + 1);
  arena.side().end_turn(turn);
  // The next turn is sized by this one, so that a machine that slows down does not overrun the budget.
  demand.call_ns = std::max(median(turn.samples_ns), 1.0);
  series.turns.push_back(std::move(turn));
  return calls;
}

void take_checked_turn(VariantRun& run, Series& series, int round) {
  const TimedOutputs outputs(run, *series.timer);
  if (run.card != nullptr) run.card->warm_up();
  outputs.check(take_turn(run, series, round));
}

/// The series that take a turn in this round, each with its variant. Kernel turns come first and together: a
/// card idles during transfers, which changes its clocks.
std::vector<std::pair<VariantRun*, Series*>> order_of_turns(std::span<VariantRun> runs, Processor side,
                                                            int round, int rounds, std::mt19937_64& random) {
  std::vector<std::pair<VariantRun*, Series*>> order;
  for (VariantRun& run : runs) {
    if (!run.racing() || run.result.side != side) continue;
    for (Series* series : run.series()) {
      if (series->quota.takes_part(round, rounds)) order.emplace_back(&run, series);
    }
  }
  std::ranges::shuffle(order, random);
  std::ranges::stable_sort(order, {}, [](const auto& turn) { return !turn.second->demand.counted; });
  // With --against, old and new code run back to back, so that the machine drifts little between them.
  const auto is_host = [](const auto& turn) { return turn.second == &turn.first->host; };
  for (auto turn = order.begin(); turn != order.end(); ++turn) {
    const auto twin = std::find_if(turn + 1, order.end(), [&](const auto& other) {
      return turn->first->variant.pair && other.first != turn->first &&
             other.first->variant.pair == turn->first->variant.pair &&
             other.second->demand.counted == turn->second->demand.counted && is_host(other) == is_host(*turn);
    });
    if (twin != order.end()) std::rotate(++turn, twin, twin + 1);
  }
  return order;
}

/// Returns whether another process was seen on the card.
bool run_round(std::span<VariantRun> runs, const RaceContext& race, HostSide* cpu, int round,
               std::mt19937_64& random, Surroundings& seen) {
  const int rounds = race.conditions.stopping.rounds();
  const bool is_checked = (round + 1) % rounds == 0;
  if (!is_checked) vary_small_inputs(runs);
  bool shared = false;
  // The watch runs during the CPU's turns.
  const auto watcher =
      std::ranges::find_if(runs, [](const VariantRun& run) { return run.racing() && run.card != nullptr; });
  const bool watches = race.conditions.watches_the_machine && watcher != runs.end();
  if (watches) watcher->attempt([&] { watcher->card->begin_watch(); });
  for (const Processor side : {Processor::cpu, Processor::gpu}) {
    const auto turns = order_of_turns(runs, side, round % rounds, rounds, random);
    if (turns.empty()) continue;
    VariantRun& first = *turns.front().first;
    const std::uint64_t seed = random();
    if (side == Processor::gpu) {
      first.attempt([&] {
        shared = watches && first.card->end_watch();
        first.card->warm_up();
        first.card->move_blocks(seed);
      });
    } else {
      HostSide::move_threads(seed);
      first.arena->move_to_other_pages();
      if (race.conditions.watches_the_machine)
        std::ranges::copy(cpu->time_yardstick(std::min(3e6, race.conditions.stopping.spend_ns() / 1000)),
                          std::back_inserter(seen.yardstick_ns));
    }
    for (const auto& turn : turns) {
      VariantRun& run = *turn.first;
      // The host series needs no check: the end-to-end series makes the same plain calls.
      const bool checked = is_checked && turn.second != &run.host;
      run.attempt([&] {
        run.forbid_printing([&] {
          if (checked) return take_checked_turn(run, *turn.second, round);
          take_turn(run, *turn.second, round);
        });
      });
    }
  }
  return shared;
}

void scale_turns(std::span<VariantRun> runs, double factor) {
  for (VariantRun& run : runs) {
    for (Series* series : run.series()) series->quota.turn_ns *= factor;
  }
}

/// Whether an undecided --fail-if-slower has time for another full_rounds.
bool has_time_for_more(const Stopping& stopping, int rounds_so_far, double spent_ns) {
  const double then_ns = spent_ns * (1 + 1.0 * full_rounds / rounds_so_far);
  return !stopping.iterations && rounds_so_far < most_rounds &&
         then_ns <= stopping.budget_ns.value_or(default_gate_budget_ns);
}

}  // namespace

Surroundings run_rounds(std::span<VariantRun> runs, const RaceContext& race, HostSide* cpu) {
  const Stopping& stopping = race.conditions.stopping;
  const double start_ns = wall_ns();
  std::mt19937_64 random(race.conditions.seed);
  Surroundings seen;
  int shared_rounds = 0;
  int rounds = stopping.rounds();
  BudgetKeeper budget(stopping);
  for (int round = 0; round < rounds; ++round) {
    const double round_ns = round > 0 ? (wall_ns() - start_ns) / round : stopping.spend_ns() / rounds;
    race.observer.expect((rounds - round) * round_ns + race.conditions.after_rounds_ns());
    race.show("racing");
    scale_turns(runs, budget.change_before(round, wall_ns() - start_ns));
    shared_rounds += run_round(runs, race, cpu, round, random, seen) ? 1 : 0;
    if (round + 1 == rounds && has_time_for_more(stopping, rounds, wall_ns() - start_ns) &&
        gate_is_open(runs))
      rounds += full_rounds;
  }
  seen.gpu_shared = shared_rounds > rounds / 8;
  return seen;
}

}  // namespace photofinish
