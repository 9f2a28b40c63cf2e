// The speed of a variant in one run over its speed in another. Separate runs share no rounds, so nothing
// cancels.
#pragma once

#include "app/report/findings/comparison.hpp"

namespace photofinish {

/// Fills in the speed of `later`, with the widest interval that those of the two allow.
void judge_against(const ComparedTime& reference, ComparedTime& later);

/// As how_to_decide(), for a time that `judge_against` left undecided.
std::string how_to_decide(const ComparedTime& later);

}  // namespace photofinish
