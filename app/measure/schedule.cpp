#include "app/measure/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "app/record/statistics.hpp"
#include "operators/shapes.hpp"

namespace photofinish {
namespace {

constexpr double sample_ns = 1e6;
constexpr double default_turn_ns = 25e6;  // More than this adds nothing, unless the user gives more time.
constexpr double needs_no_warm_up_ns = 50e6;
constexpr double turn_overhead_ns = 0.5e6;
constexpr std::uint64_t timed_per_warm_up = 5;
constexpr std::uint64_t wanted_gpu_iterations = 2000;
constexpr int longest_stride = full_rounds / fewest_for_interval;

double batch_ns(const Demand& demand) { return demand.call_ns * static_cast<double>(demand.batch); }

std::uint64_t timed_batches(const Demand& demand, const Quota& quota) {
  const double affordable = quota.turn_ns / batch_ns(demand) * timed_per_warm_up / (timed_per_warm_up + 1);
  return std::max(static_cast<std::uint64_t>(affordable), ceil_div(quota.least_turn_calls, demand.batch));
}

double turn_cost_ns(const Demand& demand, std::uint64_t batches) {
  return static_cast<double>(batches + warm_up_batches(demand, batches)) * batch_ns(demand) +
         turn_overhead_ns;
}

/// The quota of a series whose weight is worth `level_ns`. A slow one sits out rounds, down to the fewest.
Quota quota_at(double level_ns, const Demand& demand, double budget_ns, const Stopping& stopping) {
  const double share_ns = level_ns * demand.weight;
  const bool quick_kernel = demand.side == Processor::gpu && demand.counted &&
                            demand.call_ns * wanted_gpu_iterations <= budget_ns / 8;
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
  return static_cast<int>(std::min<std::uint64_t>(iterations.value_or(full_rounds), full_rounds));
}

std::uint64_t batch_size(double call_ns, std::uint64_t max_batch, const Stopping& stopping) {
  const double target_ns = std::min(sample_ns, stopping.budget_ns.value_or(default_budget_ns) / 1000);
  double calls = std::min(std::numbers::sqrt2 * target_ns / call_ns, static_cast<double>(max_batch));
  if (stopping.iterations)
    calls = std::min(calls, static_cast<double>(*stopping.iterations) / stopping.rounds());
  return std::bit_floor(static_cast<std::uint64_t>(std::max(calls, 1.0)));
}

std::uint64_t warm_up_batches(const Demand& demand, std::uint64_t timed_batches) {
  if (demand.call_ns >= needs_no_warm_up_ns) return 0;
  const auto enough = static_cast<std::uint64_t>(needs_no_warm_up_ns / batch_ns(demand));
  return std::max<std::uint64_t>(1, std::min(timed_batches / timed_per_warm_up, enough));
}

double least_time_ns(const Demand& demand, const Stopping& stopping) {
  if (stopping.iterations && demand.counted)
    return demand.call_ns * static_cast<double>(*stopping.iterations);
  return turn_cost_ns(demand, 1) * full_rounds / longest_stride;
}

double patience_ns(const Stopping& stopping, bool named) {
  if (stopping.iterations) return named ? std::numeric_limits<double>::infinity() : longest_count_ns;
  return stopping.budget_ns.value_or(stretched_budget_ns);
}

std::vector<bool> admit(std::span<const Candidate> candidates, const Stopping& stopping) {
  const auto essential = [&](const Candidate& candidate) {
    return candidate.named || std::ranges::none_of(candidates, [&](const Candidate& rival) {
             return rival.side == candidate.side && rival.call_ns < candidate.call_ns;
           });
  };
  std::vector<std::size_t> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::size_t i) { return std::pair(!essential(candidates[i]), candidates[i].least_ns); });

  std::vector<bool> admitted(candidates.size());
  const double budget_ns = stopping.budget_ns.value_or(default_budget_ns);
  double used_ns = 0;
  for (const std::size_t i : order) {
    const Candidate& candidate = candidates[i];
    if (stopping.iterations) {
      admitted[i] = candidate.least_ns <= patience_ns(stopping, candidate.named);
    } else if (essential(candidate)) {
      admitted[i] = used_ns + candidate.least_ns <= patience_ns(stopping, true);
    } else {
      // A budget that has been stretched stretches a little further for quick rivals.
      const double limit_ns = stopping.budget_ns ? budget_ns : std::max(budget_ns, used_ns + budget_ns / 2);
      admitted[i] = used_ns + candidate.least_ns <= limit_ns;
    }
    if (admitted[i]) used_ns += candidate.least_ns;
  }
  return admitted;
}

std::vector<Quota> share_out(std::span<const Demand> demands, const Stopping& stopping) {
  const double budget_ns = stopping.budget_ns.value_or(default_budget_ns);
  const auto exact = [&](const Demand& demand) { return stopping.iterations && demand.counted; };
  // All get the same time for their weight, as much as fits beside those whose least is more.
  double fits_ns = 0;
  double too_much_ns = 2 * budget_ns;
  for (int step = 0; step < 40; ++step) {
    const double level_ns = (fits_ns + too_much_ns) / 2;
    double total_ns = 0;
    for (const Demand& demand : demands) {
      if (exact(demand)) continue;
      const Quota quota = quota_at(level_ns, demand, budget_ns, stopping);
      total_ns += turn_cost_ns(demand, timed_batches(demand, quota)) * full_rounds / quota.stride;
    }
    (total_ns <= budget_ns ? fits_ns : too_much_ns) = level_ns;
  }
  // Slow variants must not squeeze quick ones down to nothing when the budget is the program's own.
  if (!stopping.budget_ns) fits_ns = std::max(fits_ns, default_turn_ns * full_rounds / 3);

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
  const std::uint64_t whole = *stopping.iterations / demand.batch;
  const std::uint64_t rest = *stopping.iterations % demand.batch;
  std::vector<std::uint64_t> sizes(
      whole * (round + 1) / stopping.rounds() - whole * round / stopping.rounds(), demand.batch);
  if (round == 0 && rest > 0) sizes.push_back(rest);
  return sizes;
}

}  // namespace photofinish
