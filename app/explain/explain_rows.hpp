// Explaining the GPU rows of a race. The patches must never come near a timed call, so the program starts
// itself again, with the counter in it. That process makes the same plan, and calls each row without timing
// it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "app/engine/run_case.hpp"

namespace photofinish::explain {

/// Explains the user's rows; with `ours_too`, all that are no library's. `command` and `settings` start this
/// run anew.
void explain_rows(CaseResult& result, const PlannedCase& planned, std::size_t case_number, bool ours_too,
                  const std::vector<std::string>& command, std::map<std::string, std::string> settings,
                  OpenMachine& machine, Observer& observer);

/// Whether this is the process that explain_rows() has started.
bool is_counting_process();

/// Its part.
void call_rows_for_counting(std::span<const PlannedCase> plan, OpenMachine& machine);

}  // namespace photofinish::explain
