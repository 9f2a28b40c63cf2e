// Compares the user's variants with their --against versions, timed in the same rounds.
#pragma once

#include <optional>
#include <span>

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// None for a row that is itself old, or has no part in --against.
std::optional<Change> change_of(const VariantRun& run, std::span<const VariantRun> runs);

/// Whether more rounds could tell if some variant is over the limit.
bool gate_is_open(std::span<const VariantRun> runs);

}  // namespace photofinish
