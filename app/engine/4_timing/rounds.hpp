// The race itself. Variants take turns, in a new order every round, so that drift hits all of them alike.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// What the rounds saw of the machine.
struct Surroundings {
  bool gpu_shared = false;           ///< Another process was using it.
  std::vector<double> yardstick_ns;  ///< Times of a fixed CPU job, each round.
};

/// The last round runs on poisoned buffers, and what it writes is checked.
Surroundings run_rounds(std::span<VariantRun> runs, const RaceContext& race, HostSide* cpu);

}  // namespace photofinish
