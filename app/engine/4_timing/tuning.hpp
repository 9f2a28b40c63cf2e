// The --tune configurations of a kernel compete in short heats before the race.
//
// The fastest of many near-equal rows was also lucky (selection bias). So the heats pick the winner, and the
// race measures its time afresh.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// For each tuned kernel: names the winner and, if it has many rows, leaves only the best few in the race.
void hold_heats(std::span<VariantRun> runs);

}  // namespace photofinish
