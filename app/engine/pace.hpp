// Frames that arrive on a clock, as from a camera. In the gaps between them threads sleep and clocks fall, so
// a call takes longer than it does in the race.
#pragma once

#include "app/engine/reel.hpp"

namespace photofinish {

/// For each variant in turn. A GPU variant's frame includes its transfers.
void run_at_a_pace(std::span<VariantRun> runs, double fps);

}  // namespace photofinish
