#include "app/engine/4_timing/alternatives.hpp"

#include <fmt/format.h>

#include <random>

#include "app/engine/4_timing/calibration.hpp"
#include "app/engine/4_timing/timer_choice.hpp"
#include "app/record/statistics.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double least_gain = 1.01;  // Less is noise, and the usual way stays.

struct Candidate {
  std::size_t index;
  Series series;
  double first_call_ns = 0;
  std::vector<double> times_ns;

  [[nodiscard]] double time_ns() const { return times_ns.empty() ? series.demand.call_ns : median(times_ns); }
};

/// Those that can run here.
std::vector<Candidate> calibrated_candidates(VariantRun& run) {
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < run.prepared.alternatives.size(); ++i) {
    run.prepared.call = run.prepared.alternatives[i].call;
    try {
      Candidate candidate{i};
      candidate.first_call_ns = run.call_once(run.arena->call_on(0, run.prepared.target));
      candidate.series = {make_plain_timer(run), {.side = run.variant.side()}};
      calibrate(run, candidate.series);
      candidates.push_back(std::move(candidate));
    } catch (const std::runtime_error&) {
      if (i == 0 || (run.card != nullptr && run.card->fault())) throw;
    }
  }
  return candidates;
}

/// They take turns, as in a race. Only those that may yet win go on.
void time_the_close_ones(VariantRun& run, std::vector<Candidate>& candidates) {
  constexpr int passes = 5;
  const double best_ns = std::ranges::min_element(candidates, {}, &Candidate::time_ns)->time_ns();
  const auto is_close = [&](const Candidate& each) { return each.series.demand.call_ns < 1.5 * best_ns; };
  std::mt19937_64 random(run.race.conditions.seed);
  for (int pass = 0; pass < passes && std::ranges::count_if(candidates, is_close) > 1; ++pass) {
    for (Candidate& candidate : candidates) {
      if (!is_close(candidate)) continue;
      throw_if_interrupted();
      if (run.card != nullptr) run.card->move_blocks(random());
      const std::uint64_t calls = candidate.series.demand.batch;
      const std::array batches{run.arena->next_batch(calls), run.arena->next_batch(calls)};
      const DeadlineScope watched = run.deadline(2 * candidate.series.demand.batch_ns());
      candidate.times_ns.push_back(
          std::max(candidate.series.timer->time(batches).back() / static_cast<double>(calls), 1.0));
    }
  }
}

}  // namespace

double choose_alternative(VariantRun& run, const std::function<void()>& check) {
  run.race.show("choosing the fastest form of " + run.result.label());
  std::vector<Candidate> candidates = calibrated_candidates(run);
  time_the_close_ones(run, candidates);
  const double usual_ns = candidates.front().time_ns();
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
    return each.time_ns() / (each.index == 0 ? least_gain : 1);
  });
  const std::vector<detail::Alternative>& alternatives = run.prepared.alternatives;
  for (const Candidate& candidate : candidates) {
    run.prepared.call = alternatives[candidate.index].call;
    run.alternative = candidate.index;
    try {
      check();
    } catch (const WrongAnswer&) {
      if (&candidate == &candidates.back()) throw;
      continue;
    }
    if (candidate.index > 0)
      run.add_note(fmt::format("with {}, which was {} as fast as {}", alternatives[candidate.index].name,
                               format_ratio(usual_ns / candidate.time_ns()), alternatives.front().name));
    run.kernel.demand.call_ns = candidate.time_ns();
    return std::max(0.0, candidate.first_call_ns - candidate.time_ns());
  }
  return 0;
}

}  // namespace photofinish
