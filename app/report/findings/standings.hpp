// Who finished where in a case, and how the GPU's best stands against the CPU's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// A variant that has a time.
struct Finisher {
  const VariantResult* variant;
  const Timing* timing;

  [[nodiscard]] std::string label() const { return variant->label(); }
  [[nodiscard]] double time_ns() const { return timing->time_ns.median; }
  [[nodiscard]] bool is_baseline() const { return timing->speedup && timing->speedup->baseline == label(); }
};

/// Fastest first.
std::vector<Finisher> finishers(const CaseResult& result);

std::optional<Finisher> fastest_on(Processor side, const CaseResult& result);

/// Whose speedup is worth telling: the GPU's best, or else the best of all, but never the baseline.
std::optional<Finisher> challenger(const CaseResult& result);

/// How many times faster `finisher` ran than `rival`, round by round.
Estimate speed_over(const Finisher& finisher, const Finisher& rival);

/// Whether a speedup is above one, and no tie.
bool wins(const Estimate& speedup);

/// The fastest GPU variant against the baseline, if that is on the CPU, or else against the fastest there.
struct Duel {
  Finisher cpu;
  Finisher gpu;
  Estimate kernel_speedup;
  Estimate end_to_end_speedup;
};

std::optional<Duel> duel_of(const CaseResult& result);

/// What a program pays before a GPU variant's first call is as quick as the others.
double startup_ns(const Finisher& finisher, const Machine& machine);

/// Null if they were not measured.
const TransferTimes* transfers_of(const CaseResult& result, HostMemory memory);

}  // namespace photofinish
