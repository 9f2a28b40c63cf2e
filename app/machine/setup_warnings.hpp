// Reasons to distrust a whole run, which lie in the build or the environment.
#pragma once

#include "app/record/record.hpp"

namespace photofinish {

std::vector<Warning> setup_warnings(const Machine& machine, bool times_openblas);

}  // namespace photofinish
