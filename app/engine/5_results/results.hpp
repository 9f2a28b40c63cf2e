// From samples to figures.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Variants still racing get times, and speedups over the baseline's fastest row.
std::vector<VariantResult> summarise(std::span<const VariantRun> runs,
                                     const std::optional<std::string>& baseline);

}  // namespace photofinish
