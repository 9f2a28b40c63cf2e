// A job with no inputs, such as a fractal, has no new values to try. Its size takes their place: a variant
// that is about as quick as a copy of its output must be as right, and as quick, at sizes that it has not
// seen.
#pragma once

#include <optional>

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// For a row that has its ceiling. Returns why it has not earned its time, if it has not.
std::optional<Variant::Ending> unearned_without_inputs(const Variant& variant, const VariantResult& row,
                                                       const CaseResult& result, const DeclaredCase& declared,
                                                       const Sides& sides, Observer& observer);

}  // namespace photofinish
