// What a reader needs in order to take a case's figures rightly.
#pragma once

#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// What was done to the input, a sentence each. Every export that shows the case shows these.
std::vector<std::string> input_notes(const CaseResult& result);

/// The variants' own notes, each once after the names of all who share it; caches that were not as asked; and
/// a baseline that is not the run's own.
std::vector<std::string> measurement_notes(const CaseResult& result);

/// The variants whose start-up is long. Empty if there are none.
std::string startup_note(const CaseResult& result);

}  // namespace photofinish
