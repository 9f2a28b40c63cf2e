// Catches user variants that cache their answer. The timed calls reuse the same inputs, so such code would
// win. Each variant must therefore be as correct, and as fast, on inputs that it has not seen.
#pragma once

#include <span>

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// The label blamed for a crash on resampled inputs, which may be invalid.
inline constexpr const char* resampled_inputs = "resampled inputs";

/// Retires each variant that fails. Call it last: a judge may cache the reference's new answer, and then
/// cannot check the case's own inputs.
void check_times_are_earned(std::span<VariantRun> runs);

}  // namespace photofinish
