// The host time of a GPU variant's call, which a replayed CUDA graph or a pre-filled launch queue hides.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Measures the host time that a variant's timer misses. If launch overhead does not explain it, whole calls
/// are timed from then on, and the kernels separately.
void add_host_time(VariantRun& run);

}  // namespace photofinish
