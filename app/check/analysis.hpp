// From what was recorded to what it means. It is a pure function, and needs no card.
#pragma once

#include "app/check/watch.hpp"
#include "app/record/check.hpp"

namespace photofinish::check {

ProgramCheck analyse(const WatchedRun& run);

}  // namespace photofinish::check
