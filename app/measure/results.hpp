// From samples to figures.
#pragma once

#include "app/measure/entrant.hpp"

namespace photofinish {

/// Those still racing get their times, and speedups over the fastest row of the baseline.
std::vector<VariantResult> summarise(std::span<const Entrant> entrants,
                                     const std::optional<std::string>& baseline);

}  // namespace photofinish
