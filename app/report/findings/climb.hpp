// The rungs of the ladder that a case has timed, and where a user's kernel stands among them.
#pragma once

#include "app/record/ladder.hpp"
#include "app/report/findings/ranking.hpp"

namespace photofinish {

struct TimedRung {
  const Rung* rung;
  TimedVariant timed;  ///< With its best block.
};

/// From the lowest. Empty unless the whole ladder was entered; a rung that has no time is left out.
std::vector<TimedRung> timed_rungs(const CaseResult& result);

/// How many of those the kernel keeps up with, before the first that is clearly faster.
std::size_t rungs_climbed(const TimedVariant& kernel, const std::vector<TimedRung>& rungs);

/// Each of the user's kernels with its best block, fastest first. Of a class's, only the best.
std::vector<TimedVariant> own_kernels(const CaseResult& result);

}  // namespace photofinish
