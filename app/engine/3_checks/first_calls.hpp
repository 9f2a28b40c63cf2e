// Before the rounds: whether a variant is right.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// The first calls of a user's variant, in an arena with wide guards. A wrong output is diagnosed.
void screen(VariantRun& run, Arena& wide);

/// One checked call; then the timer is set up.
void check_and_make_timer(VariantRun& run);

}  // namespace photofinish
