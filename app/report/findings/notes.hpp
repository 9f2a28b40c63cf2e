// What a reader needs in order to take a case's figures rightly.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/report/findings/ranking.hpp"

namespace photofinish {

/// What was done to the input, a sentence each. Every export that shows the case shows these.
std::vector<std::string> input_notes(const CaseResult& result);

/// How a user's kernel was called and timed, and what it leaves undone, a sentence each.
std::string kernel_note(const TimedVariant& kernel);

/// The notes of the variants, other than those `told` already: each once after the names of all who share it;
/// and the caches that were not as asked.
std::vector<std::string> measurement_notes(const CaseResult& result, std::span<const TimedVariant> told = {});

/// What the featured GPU variant pays once, and any other whose start-up is long. Empty without a GPU.
std::string startup_note(const CaseResult& result, const Machine& machine);

}  // namespace photofinish
