// The most exact timer that misses none of a variant's work. A replayed CUDA graph is best, but it holds only
// what the call put in its own stream.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Gives a checked variant a calibrated timer, and a note if it is less exact.
void choose_timer(VariantRun& run);

/// For a call that is known to keep to its stream.
std::unique_ptr<Timer> make_plain_timer(VariantRun& run);

}  // namespace photofinish
