// The parts of a report. Each reads the record and nothing else.
#pragma once

#include <span>

#include "app/report/document.hpp"
#include "app/report/findings/comparison.hpp"
#include "app/report/findings/sweep.hpp"
#include "app/report/views/cells.hpp"

namespace photofinish {

/// A run on a terminal is its opening, each sweep or pitfall as it finishes, and its closing.
Document opening_view(const Record& record);
/// One that is not `alone` in its run has only its tables, and leaves the rest to the closing.
Document finished_view(const Sweep& sweep, const Record& record, bool alone);
Document pitfall_view(const PitfallResult& pitfall);  ///< Empty for one that was not measured.
Document closing_view(const Record& record);

/// All of those, in that order.
Document terminal_view(const Record& record);

/// For a page: the answers first, then everything with its charts, and the machine.
Document page_view(const Record& record);
std::string page_title(const Record& record);

/// A sweep or a case, whole: its answer, its tables and its remarks.
Document sweep_view(const Sweep& sweep, const Machine& machine);

/// What was asked, answered in words; for sweeps, with a table of break-even sizes.
Document answer_view(std::span<const Sweep> sweeps);

Document case_tables(const CaseResult& result, const Machine& machine, CellMarks& marks);
Document sweep_tables(const Sweep& sweep, const Machine& machine, CellMarks& marks);

/// Where the time of a call goes, and what is paid once.
Document time_view(const CaseResult& result, const Machine& machine);

/// With --profile: which variants were called for the profiler.
Document profile_view(const CaseResult& result, const Machine& machine);

/// What a case with several routes, with stages, with files or with a pace adds to the answer, and to the
/// tables.
struct JobPart {
  Document answer;
  Document tables;
};
JobPart job_view(const CaseResult& result);
/// Its part for the ways across the bus that --host-memory named.
JobPart routes_view(const CaseResult& result);
/// Its part for a folder or list of files.
JobPart frames_view(const CaseResult& result);
/// Its part for how many cameras each side carries at the pace of --fps.
JobPart cameras_view(const CaseResult& result);
/// The same in brief, for each case of a sweep.
Document pace_of_sweep(const Sweep& sweep);

/// Where block shapes were swept, or a user's kernel ran: how each was launched, and which is best.
Document launch_view(const CaseResult& result);

/// How each of the user's kernels was called, and the winners of a tuning.
Document kernels_view(const Record& record);
/// Empty without --against.
Document against_view(const Record& record);

/// Empty unless several of them raced.
Document ranking_view(const Record& record);

/// A pitfall's symptom, code and cause, whether it was measured or not.
Document pitfall_section(const PitfallResult& pitfall);

/// A terminal ends with the readings, and a page opens with the symptoms as its index.
Document pitfall_summary_view(std::span<const PitfallResult> pitfalls);
Document symptoms_view(std::span<const PitfallResult> pitfalls);

/// A terminal ends with what `check` found, and a page opens with it.
Document check_view(const Record& record, const ProgramCheck& check);
Document check_page(const Record& record, const ProgramCheck& check);
std::string check_title(const ProgramCheck& check);

/// What `explain` found. `command` goes into the line for Nsight Compute.
Document explain_view(const ExplainedProgram& program, const std::vector<std::string>& command, bool on_page);
std::string explain_title(const ExplainedProgram& program);
/// The same for the rows of a race. Empty unless one was explained.
Document explained_rows_view(const CaseResult& result, bool on_page);

/// With a `limit_percent`, a terminal ends with the check for slowdowns, and a page opens with it.
Document comparison_view(const Comparison& comparison, std::optional<double> limit_percent);
Document comparison_page(const Comparison& comparison, std::optional<double> limit_percent);
std::string comparison_title(const Comparison& comparison);

}  // namespace photofinish
