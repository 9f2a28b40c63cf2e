// Explaining the GPU rows of a race. A process of its own makes the same plan, and calls each row without
// timing it.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "app/engine/run_case.hpp"
#include "app/explain/counting_process.hpp"

namespace photofinish::explain {

/// Explains the user's rows; with `ours_too`, all that are no library's. `count` runs a counting process.
void explain_rows(CaseResult& result, const PlannedCase& planned, std::size_t case_number, bool ours_too,
                  const std::function<CountingResult(const std::string& rows)>& count, OpenMachine& machine,
                  Observer& observer);

/// The part of the counting process that has this folder.
void call_rows_for_counting(const std::filesystem::path& folder, std::span<const PlannedCase> plan,
                            OpenMachine& machine);

}  // namespace photofinish::explain
