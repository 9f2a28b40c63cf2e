#include "app/measure/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "app/record/statistics.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

constexpr double longest_leg_ns = 200e6;  // A long turn is run in legs, so that Ctrl-C is heard in between.

/// To a hundredth of a nanosecond, which keeps the result file short. A time is never zero or less.
double tidy(double time_ns) { return std::max(std::round(time_ns * 100) / 100, 0.01); }

/// Returns the calls made, untimed ones included.
std::uint64_t take_turn(Series& series, Arena& arena, const Stopping& stopping, int round) {
  Demand& demand = series.demand;
  std::vector<std::uint64_t> sizes = turn_batches(demand, series.quota, stopping, round);
  const std::uint64_t untimed = warm_up_batches(demand, sizes.size());
  sizes.insert(sizes.begin(), untimed, demand.batch);
  const auto leg =
      1 + static_cast<std::size_t>(longest_leg_ns / demand.call_ns / static_cast<double>(demand.batch));

  Turn turn{.round = round};
  std::uint64_t calls = 0;
  arena.side().begin_turn();
  for (std::size_t first = 0; first < sizes.size(); first += leg) {
    throw_if_interrupted();
    std::vector<Batch> batches;
    for (std::size_t i = first; i < std::min(first + leg, sizes.size()); ++i) {
      batches.push_back(arena.next_batch(sizes[i]));
    }
    const std::vector<double> times_ns = series.timer->time(batches);
    for (std::size_t i = 0; i < batches.size(); ++i) {
      calls += batches[i].calls;
      if (first + i < untimed) continue;
      series.calls += batches[i].calls;
      turn.samples_ns.push_back(tidy(times_ns[i] / static_cast<double>(batches[i].calls)));
    }
  }
  arena.side().end_turn(turn);
  // The next turn is sized by this one, so that a machine that slows down does not overrun the budget.
  demand.call_ns = std::max(median(turn.samples_ns), 1.0);
  series.turns.push_back(std::move(turn));
  return calls;
}

void take_checked_turn(Entrant& entrant, Series& series, const Job& job, const Stopping& stopping,
                       int round) {
  Arena& arena = *entrant.arena;
  const Bytes delivered = series.timer->delivered();
  arena.reset(Check::after_timing);
  if (!delivered.empty()) job.poison(delivered);
  arena.side().warm_up();
  const std::uint64_t calls = take_turn(series, arena, stopping, round);
  try {
    const Judge& judge = entrant.runner.judge ? entrant.runner.judge : job.judge;
    entrant.accuracy = worst_of(entrant.accuracy,
                                delivered.empty() ? arena.inspect(entrant.runner, calls) : judge(delivered));
  } catch (const WrongAnswer& error) {
    throw WrongAnswer(std::string("right at first, but not while timed: ") + error.what());
  }
}

struct Starter {
  Entrant* entrant;
  Series* series;
};

/// Kernel turns come first and together: a card idles during transfers, which changes its clocks.
std::vector<Starter> starting_order(std::span<Entrant> entrants, Processor side, int round, int rounds,
                                    std::mt19937_64& random) {
  std::vector<Starter> order;
  for (Entrant& entrant : entrants) {
    if (!entrant.racing() || entrant.result.side != side) continue;
    for (Series* series : entrant.series()) {
      if (series->quota.takes_part(round, rounds)) order.push_back({&entrant, series});
    }
  }
  std::ranges::shuffle(order, random);
  std::ranges::stable_sort(order, {}, [](const Starter& starter) { return !starter.series->demand.counted; });
  return order;
}

}  // namespace

bool run_rounds(std::span<Entrant> entrants, const Job& job, const Conditions& conditions,
                const Spectator& spectator) {
  const Stopping& stopping = conditions.stopping;
  const int rounds = stopping.rounds();
  std::mt19937_64 random(conditions.seed);
  int shared_rounds = 0;
  for (int round = 0; round < rounds; ++round) {
    if (spectator.progress) spectator.progress("racing", static_cast<double>(round) / rounds);
    for (const Processor side : {Processor::cpu, Processor::gpu}) {
      bool warm = false;
      for (const Starter starter : starting_order(entrants, side, round, rounds, random)) {
        Entrant& entrant = *starter.entrant;
        entrant.attempt([&] {
          if (round == rounds - 1) return take_checked_turn(entrant, *starter.series, job, stopping, round);
          if (!std::exchange(warm, true) && entrant.arena->side().warm_up()) ++shared_rounds;
          take_turn(*starter.series, *entrant.arena, stopping, round);
        });
      }
    }
  }
  return shared_rounds > rounds / 8;
}

}  // namespace photofinish
