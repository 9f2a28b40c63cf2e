// Turns the recorded traces into findings. A pure function, which needs no GPU.
#pragma once

#include "app/check/watch.hpp"
#include "app/record/check.hpp"

namespace photofinish::check {

ProgramCheck analyse(const WatchedRun& run);

}  // namespace photofinish::check
