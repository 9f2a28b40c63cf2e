// Which variants are quick enough to be timed, and how long each may run.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Whether no GPU variant is over `margin` times faster. A user's kernel competes only with the user's
/// others.
bool may_be_fastest(const VariantRun& run, std::span<const VariantRun> runs, double margin);

/// Skips variants whose first estimate is clearly too slow for the budget.
void leave_out_the_hopeless(std::span<VariantRun> runs, const Stopping& stopping);

/// Skips variants that do not fit the budget, and gives the rest quotas.
void allot_time(std::span<VariantRun> runs, const Stopping& stopping);

}  // namespace photofinish
