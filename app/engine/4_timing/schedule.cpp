#include "app/engine/4_timing/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "app/record/statistics.hpp"
#include "operators/shapes.hpp"

namespace photofinish {
namespace {

constexpr double sample_ns = 1e6;
constexpr double default_turn_ns = 25e6;  // More than this adds nothing, unless the user gives more time.
constexpr double needs_no_warm_up_ns = 50e6;
constexpr double turn_overhead_ns = 0.5e6;      // Of starting and ending a turn.
constexpr std::uint64_t timed_per_warm_up = 5;  // Timed batches for each untimed one.
constexpr std::uint64_t wanted_gpu_iterations = 2000;
constexpr int longest_stride = full_rounds / fewest_for_interval;

std::uint64_t timed_batches(const Demand& demand, const Quota& quota) {
  const double affordable = quota.turn_ns / demand.batch_ns() * timed_per_warm_up / (timed_per_warm_up + 1);
  return std::max(static_cast<std::uint64_t>(affordable), ceil_div(quota.least_turn_calls, demand.batch));
}

double turn_cost_ns(const Demand& demand, std::uint64_t batches) {
  return static_cast<double>(batches + warm_up_batches(demand, batches)) * demand.batch_ns() +
         turn_overhead_ns;
}

/// The quota of a series, if a weight of 1 gets `share_each_ns` over the whole race. A series that cannot
/// afford one batch in every round takes part in every second or fourth, which still gives a confidence
/// interval.
Quota quota_at(double share_each_ns, const Demand& demand, double budget_ns, const Stopping& stopping) {
  const double share_ns = share_each_ns * demand.weight;
  // A kernel gets wanted_gpu_iterations whatever its share, if they take little of the budget.
  const bool quick_kernel = demand.side == Processor::gpu && demand.counted &&
                            (demand.call_ns + demand.restore_ns) * wanted_gpu_iterations <= budget_ns / 8;
  Quota quota;
  if (quick_kernel) quota.least_turn_calls = ceil_div<std::uint64_t>(wanted_gpu_iterations, full_rounds);
  while (!quick_kernel && stopping.rounds() >= 2 * quota.stride * fewest_for_interval &&
         turn_cost_ns(demand, 1) * full_rounds / quota.stride > share_ns) {
    quota.stride *= 2;
  }
  quota.turn_ns = share_ns * quota.stride / full_rounds;
  if (!stopping.budget_ns) quota.turn_ns = std::min(quota.turn_ns, default_turn_ns * demand.weight);
  return quota;
}

}  // namespace

int Stopping::rounds() const {
  return static_cast<int>(std::min<std::uint64_t>(iterations.value_or(full_rounds), round_limit));
}

double BudgetKeeper::change_before(int round, double spent_ns) {
  // In so many rounds, every series has had a turn.
  if (stopping_.iterations || round == 0 || round >= full_rounds || round % longest_stride != 0) return 1;
  const double round_ns = (spent_ns - std::exchange(last_spent_ns_, spent_ns)) / longest_stride;
  const double affordable_ns = (stopping_.spend_ns() - spent_ns) / (full_rounds - round);
  const double before = std::exchange(scale_, std::clamp(scale_ * affordable_ns / round_ns, 0.5, 1.0));
  return scale_ / before;
}

std::uint64_t batch_size(double call_ns, std::uint64_t max_batch, const Stopping& stopping) {
  const double target_ns = std::min(sample_ns, stopping.spend_ns() / 1000);
  // Rounding down from √2 times the target gives the power of two that is nearest to it.
  double calls = std::min(std::numbers::sqrt2 * target_ns / call_ns, static_cast<double>(max_batch));
  if (stopping.iterations)
    calls = std::min(calls, static_cast<double>(*stopping.iterations) / stopping.rounds());
  return std::bit_floor(static_cast<std::uint64_t>(std::max(calls, 1.0)));
}

std::uint64_t warm_up_batches(const Demand& demand, std::uint64_t timed_batches) {
  if (demand.call_ns >= needs_no_warm_up_ns) return 0;
  const auto enough = static_cast<std::uint64_t>(needs_no_warm_up_ns / demand.batch_ns());
  return std::max<std::uint64_t>(1, std::min(timed_batches / timed_per_warm_up, enough));
}

double least_time_ns(const Demand& demand, const Stopping& stopping) {
  if (stopping.iterations && demand.counted)
    return (demand.call_ns + demand.restore_ns) * static_cast<double>(*stopping.iterations);
  return turn_cost_ns(demand, 1) * full_rounds / longest_stride;
}

std::vector<bool> admit(std::span<const VariantCost> costs, const Stopping& stopping) {
  const auto fits = [&](const VariantCost& cost) {
    if (stopping.iterations) return cost.least_ns <= longest_count_ns;
    double with_the_quicker_ns = 0;
    bool fastest_of_its_side = true;
    for (const VariantCost& other : costs) {
      if (!other.named && other.call_ns <= cost.call_ns) with_the_quicker_ns += other.least_ns;
      if (other.side == cost.side && other.call_ns < cost.call_ns) fastest_of_its_side = false;
    }
    // Without the fastest of each side there would be no speedup to report.
    return with_the_quicker_ns <= stopping.budget_ns.value_or(default_budget_ns) ||
           (fastest_of_its_side && cost.least_ns <= stopping.budget_ns.value_or(stretched_budget_ns));
  };
  // One cut-off for all, so that no variant is left out while a slower one runs.
  double slowest_call_ns = 0;
  for (const VariantCost& cost : costs) {
    if (!cost.named && fits(cost)) slowest_call_ns = std::max(slowest_call_ns, cost.call_ns);
  }
  std::vector<bool> admitted;
  for (const VariantCost& cost : costs) admitted.push_back(cost.named || cost.call_ns <= slowest_call_ns);
  return admitted;
}

std::vector<Quota> share_out(std::span<const Demand> demands, const Stopping& stopping) {
  const double budget_ns = stopping.spend_ns();
  const auto exact = [&](const Demand& demand) { return stopping.iterations && demand.counted; };
  // All get the same share for their weight, but a slow series cannot go below its least time, and the others
  // must make up for that. So the largest share that fits the budget is found by bisection.
  double fits_ns = 0;
  double too_much_ns = 2 * budget_ns;
  for (int step = 0; step < 40; ++step) {
    const double share_ns = (fits_ns + too_much_ns) / 2;
    double total_ns = 0;
    for (const Demand& demand : demands) {
      if (exact(demand)) continue;
      const Quota quota = quota_at(share_ns, demand, budget_ns, stopping);
      total_ns += turn_cost_ns(demand, timed_batches(demand, quota)) * full_rounds / quota.stride;
    }
    (total_ns <= budget_ns ? fits_ns : too_much_ns) = share_ns;
  }
  // Without --max-time the budget may be overrun, rather than let slow variants leave quick ones no time.
  if (!stopping.budget_ns) fits_ns = std::max(fits_ns, stopping.share * default_turn_ns * full_rounds / 3);

  std::vector<Quota> quotas;
  for (const Demand& demand : demands) {
    quotas.push_back(exact(demand) ? Quota{} : quota_at(fits_ns, demand, budget_ns, stopping));
  }
  return quotas;
}

std::vector<std::uint64_t> turn_batches(const Demand& demand, const Quota& quota, const Stopping& stopping,
                                        int round) {
  if (!stopping.iterations || !demand.counted) {
    std::vector<std::uint64_t> sizes(timed_batches(demand, quota), demand.batch);
    return sizes;
  }
  // An exact count is spread evenly over the rounds. What does not fill a batch goes in the first.
  const std::uint64_t whole = *stopping.iterations / demand.batch;
  const std::uint64_t rest = *stopping.iterations % demand.batch;
  std::vector<std::uint64_t> sizes(
      whole * (round + 1) / stopping.rounds() - whole * round / stopping.rounds(), demand.batch);
  if (round == 0 && rest > 0) sizes.push_back(rest);
  return sizes;
}

}  // namespace photofinish
