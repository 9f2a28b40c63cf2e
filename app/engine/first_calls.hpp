// Before the rounds: whether a variant is right, and which timer can time it.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// The first calls of a user's variant, in an arena with wide guards. A wrong one gets a diagnosis.
void screen(VariantRun& run, Arena& wide);

/// Where one call of our own could take long, estimates it from ever larger small cases.
void try_small_cases(VariantRun& run);

/// One checked call; then the timer is set up.
void check_and_make_timer(VariantRun& run);

/// Finds the time of a call and the size of a batch. `demand.call_ns` holds a first guess.
void calibrate(VariantRun& run, Series& series);

}  // namespace photofinish
