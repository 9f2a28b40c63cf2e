// A case that is made of other cases, its stages. Each has one input and one output, and feeds the next.
#pragma once

#include "app/engine/race.hpp"

namespace photofinish {

/// Works out the case's answer, its variants' code and its needs from those of its stages.
void link_stages(detail::CaseSpec& pipeline);

/// As race(), after checking and timing each stage by itself.
RaceResult race_pipeline(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                         const Conditions& conditions, Observer& observer);

}  // namespace photofinish
