// How long a call takes, roughly. The schedule and the size of a batch follow from that.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Estimates a slow built-in variant's call from ever larger small cases.
void try_small_cases(VariantRun& run);

/// Finds the time of a call and the size of a batch. `demand.call_ns` holds a first guess.
void calibrate(VariantRun& run, Series& series);

}  // namespace photofinish
