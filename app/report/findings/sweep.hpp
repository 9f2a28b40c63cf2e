// One job at several sizes: from which size the GPU wins, and when its start-up has paid off.
#pragma once

#include <span>

#include "app/report/findings/standings.hpp"

namespace photofinish {

/// Cases that differ in size alone, smallest first. Most have just one.
using Sweep = std::vector<const CaseResult*>;

std::vector<Sweep> sweeps_of(std::span<const CaseResult> cases);

struct BreakEven {
  std::size_t compared = 0;           ///< The sizes at which both sides have a time.
  const CaseResult* from = nullptr;   ///< The GPU wins here and at every larger size. Null for never.
  const CaseResult* below = nullptr;  ///< The largest size at which it does not.
  bool wins_below = false;            ///< Whether it also wins at some size under that.
};

/// `speedup` is Duel::kernel_speedup or Duel::end_to_end_speedup. A tie is no win.
BreakEven break_even(const Sweep& sweep, Estimate Duel::* speedup);

/// After how many calls, each with its transfers, the time saved covers the start-up. None if none is saved.
std::optional<double> payback_calls(const Duel& duel, const Machine& machine);

}  // namespace photofinish
