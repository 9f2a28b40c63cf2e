// A case that is made of other cases, its stages. Each has one input and one output, and feeds the next.
#pragma once

#include "app/engine/race.hpp"

namespace photofinish {

/// Each variant's row for the whole chain, with an `ending` if a stage failed.
std::vector<Variant> checked_stage_by_stage(const LoadedCase& loaded, std::span<const Variant> variants,
                                            const Sides& sides, Observer& observer);

/// As race(). If the case has stages, each is first checked and timed by itself.
RaceResult race_with_stages(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                            const Conditions& conditions, Observer& observer);

}  // namespace photofinish
