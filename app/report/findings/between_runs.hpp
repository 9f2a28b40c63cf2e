// The speed of a variant in one run over its speed in another.
#pragma once

#include "app/report/findings/comparison.hpp"

namespace photofinish {

/// Separate runs share no rounds, so their ratio gets the widest interval that their two allow.
SpeedRatio speed_between_runs(const ComparedTime& reference, const ComparedTime& later);

}  // namespace photofinish
