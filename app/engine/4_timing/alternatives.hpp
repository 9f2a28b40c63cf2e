// A variant with several ways to do its work races in the fastest, which is found by timing them before the
// race.
#pragma once

#include <functional>

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Leaves the fastest that passes `check` as the variant's call. Returns what that one's first call took
/// beyond its later ones.
double choose_alternative(VariantRun& run, const std::function<void()>& check);

}  // namespace photofinish
