// One planned case, from its inputs to its record.
#pragma once

#include "app/cli/plan.hpp"
#include "app/machine/machine.hpp"
#include "app/report/progress.hpp"

namespace photofinish {

/// With `save_under`, the case gets a folder there for its inputs and outputs.
CaseResult run_case(const PlannedCase& planned, Conditions conditions, OpenMachine& machine,
                    Progress& progress, const std::optional<std::string>& save_under);

}  // namespace photofinish
