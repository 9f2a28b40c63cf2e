// The parts of a report. Each reads the record and nothing else.
#pragma once

#include <span>

#include "app/report/document.hpp"
#include "app/report/findings/comparison.hpp"
#include "app/report/findings/sweep.hpp"

namespace photofinish {

/// A run on a terminal is its opening, each sweep or pitfall as it finishes, and its closing.
Document opening_view(const Record& record);
Document sweep_view(const Sweep& sweep, const Machine& machine);
Document pitfall_view(const PitfallResult& pitfall);
Document closing_view(const Record& record);

/// All of those, in that order.
Document terminal_view(const Record& record);

/// For a page: the answers first, then everything with its charts, and the machine.
Document page_view(const Record& record);
std::string page_title(const Record& record);

Document case_view(const CaseResult& result, const Machine& machine);

/// Where block shapes were swept, or a user's kernel raced: how each was launched, and which is best.
Document launch_view(const CaseResult& result);

/// From which size the GPU wins, and when its start-up has paid off.
Document break_even_view(const Sweep& sweep, const Machine& machine);

Document pitfall_summary_view(std::span<const PitfallResult> pitfalls);

/// With a `limit_percent`, it ends with the slowdowns beyond that.
Document comparison_view(const Comparison& comparison, std::optional<double> limit_percent);

}  // namespace photofinish
