// Frames that arrive at a fixed rate, as from a camera. Between them threads sleep and clock speeds drop, so
// a call is slower than in the race.
#pragma once

#include "app/engine/frames/frame_player.hpp"

namespace photofinish {

/// A frame's latency is its call plus its wait for earlier calls. It is computed, not measured, because a
/// sleep overshoots by 50 µs or more, through no fault of the variant's.
std::vector<double> frame_latencies_ns(std::vector<double> calls_ns, double period_ns);

/// For each variant in turn. A GPU variant's frame includes its transfers.
void run_at_a_pace(std::span<VariantRun> runs, double fps);

}  // namespace photofinish
