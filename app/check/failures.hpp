// Launches that CUDA refused, and kernels that faulted.
#pragma once

#include "app/check/pairing.hpp"
#include "app/record/check.hpp"

namespace photofinish::check {

std::vector<CheckFinding> failures_in(const Trace& trace, const std::vector<Repeat>& repeats);

}  // namespace photofinish::check
