// Catches a cached answer in a job with no inputs to change, such as a fractal. A variant about as fast as a
// copy of its output must be as correct, and as fast, at sizes that it has not seen.
#pragma once

#include <optional>

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Call after add_ceilings(). Returns why the row loses its time, if it does.
std::optional<Variant::Ending> unearned_without_inputs(const Variant& variant, const VariantResult& row,
                                                       const CaseResult& result, const DeclaredCase& declared,
                                                       const Sides& sides, Observer& observer);

}  // namespace photofinish
