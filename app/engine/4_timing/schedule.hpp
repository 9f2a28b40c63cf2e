// How a case's time is shared out.
//
// A race has 24 rounds. In each, a variant takes one turn: a few untimed batches of calls, then some timed
// ones. Each timed batch is one sample. A series is all the samples of one timer, so a GPU variant has one
// for its kernel and others for its time with transfers.
//
// The number of rounds is fixed before the first: stopping as soon as an interval looks narrow would favour
// the runs in which it is narrow by luck. Only --fail-if-slower runs until it is decided.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

inline constexpr int full_rounds = 24;
inline constexpr double default_budget_ns = 5e9;
/// An undecided --fail-if-slower adds rounds, up to these.
inline constexpr double default_gate_budget_ns = 30e9;
inline constexpr int most_rounds = 40 * full_rounds;
inline constexpr double longest_budget_s = 3600;
/// The default budget stretches this far for a side's fastest variant, without which a case has no answer.
inline constexpr double stretched_budget_ns = 120e9;
/// With --iterations, a variant that would take longer than this runs only if it is named.
inline constexpr double longest_count_ns = 600e9;

/// At most one of the first two is set.
struct Stopping {
  std::optional<std::uint64_t> iterations;
  std::optional<double> budget_ns;
  double share = 1;               ///< The part of the budget to spend. Admission uses the whole budget.
  int round_limit = full_rounds;  ///< With `iterations`.

  [[nodiscard]] double spend_ns() const { return share * budget_ns.value_or(default_budget_ns); }
  [[nodiscard]] int rounds() const;
};

/// Checks, graphs and warm-ups take time that no quota foresees. This shortens the turns to make up for it,
/// to half at most.
class BudgetKeeper {
 public:
  explicit BudgetKeeper(const Stopping& stopping) : stopping_(stopping) {}

  /// The factor for the length of all turns from this round on.
  double change_before(int round, double spent_ns);

 private:
  Stopping stopping_;
  double scale_ = 1;
  double last_spent_ns_ = 0;
};

/// A series' cost, for the scheduler.
struct Demand {
  double call_ns = 0;
  double restore_ns = 0;  ///< Untimed work that goes with each call.
  std::uint64_t batch = 1;
  Processor side = Processor::cpu;
  bool counted = true;  ///< Whether its calls are the variant's iterations; end-to-end calls are not.
  double weight = 1;    ///< Its share of the budget, against a kernel's 1.

  [[nodiscard]] double batch_ns() const { return (call_ns + restore_ns) * static_cast<double>(batch); }
};

/// Its allotted time.
struct Quota {
  int stride = 1;  ///< Runs every stride-th round, the last included, so any two series can be paired.
  double turn_ns = 0;
  std::uint64_t least_turn_calls = 1;

  [[nodiscard]] bool takes_part(int round, int rounds) const { return (rounds - 1 - round) % stride == 0; }
};

/// What it would cost to time a variant.
struct VariantCost {
  Processor side = Processor::cpu;
  bool named = false;
  double call_ns = 0;
  double least_ns = 0;  ///< Of its series together.
};

/// The calls in a sample: a power of two that lasts about a millisecond.
std::uint64_t batch_size(double call_ns, std::uint64_t max_batch, const Stopping& stopping);

/// The untimed batches that open a turn, to wake threads and settle clocks.
std::uint64_t warm_up_batches(const Demand& demand, std::uint64_t timed_batches);

/// The least time for a confidence interval, or for --iterations.
double least_time_ns(const Demand& demand, const Stopping& stopping);

/// Which variants run. A named one always does. Of the others, the slowest are left out until the rest fit.
std::vector<bool> admit(std::span<const VariantCost> costs, const Stopping& stopping);

std::vector<Quota> share_out(std::span<const Demand> demands, const Stopping& stopping);

/// The sizes of a turn's timed batches.
std::vector<std::uint64_t> turn_batches(const Demand& demand, const Quota& quota, const Stopping& stopping,
                                        int round);

}  // namespace photofinish
