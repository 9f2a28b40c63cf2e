// A whole run: on a terminal, and on a page.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/report/charts/charts.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/findings/case_names.hpp"
#include "app/report/findings/cpu_speed.hpp"
#include "app/report/findings/standings.hpp"
#include "app/report/views/machine_view.hpp"
#include "app/report/views/overview.hpp"
#include "app/report/views/remarks.hpp"
#include "app/report/views/views.hpp"
#include "app/support/grouped.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Must not be missed by a reader who stops at the summary. A ranking and --against name their own.
Document faults(const Record& record, const CaseNames& names) {
  Grouped<const CaseResult*> cases;
  const bool ranking = is_a_ranking(record);
  for (const CaseResult* result : names.all()) {
    for (const VariantResult& variant : result->variants) {
      const bool told_elsewhere =
          variant.change || variant.old == true || (variant.kernel && (ranking || names.all().size() == 1));
      if (is_faulty(variant) && !told_elsewhere)
        cases.add(variant.label() + " " + fault_phrase(variant), result);
    }
  }
  Document document;
  for (const auto& [fault, where] : cases)
    document.emplace_back(
        Paragraph{fault + (names.all().size() == 1 ? "" : " " + names.where(where)) + ".", Tone::bad});
  return document;
}

/// A line for each case that is not part of a sweep; those have their own tables.
Document overview_of(const Record& record, const std::vector<Sweep>& sweeps, const CaseNames& names,
                     CellMarks& marks) {
  Overview overview(Overview::Of::cases);
  for (const Sweep& sweep : sweeps) {
    if (sweep.size() > 1) continue;
    overview.add(sweep.back()->workload + " " + size_of(sweep.back(), sweep) + names.differences(sweep),
                 sweep_title(sweep), *sweep.back(), record.machine, marks);
  }
  Document document{overview.grid()};
  if (sweeps.size() == 1 || std::get<Grid>(document.front()).rows.empty()) return {};
  append(document, overview.legend());
  return document;
}

/// The answers, with all that the reader must know to trust them.
Document summary(const Record& record, const std::vector<Sweep>& sweeps, CellMarks& marks) {
  const CaseNames names(sweeps);
  Document document = faults(record, names);
  append(document, answer_view(sweeps));
  append(document, overview_of(record, sweeps, names, marks));
  return document;
}

Document cpu_speed_view(const Record& record, bool with_heading = false) {
  const std::string note = cpu_speed_note(record);
  if (note.empty()) return {};
  if (with_heading) return {Heading{"The CPU"}, Paragraph{note, Tone::caution}};
  return {Paragraph{note, Tone::caution, "CPU"}};
}

Document incomplete(const Record& record) {
  if (record.complete) return {};
  return {Paragraph{"The run ended early. Only the work shown was finished.", Tone::caution}};
}

Document profiler_hint(const Record& record) {
  if (!record.profiled || record.cases.empty()) return {};
  return {Heading{"For the profiler"},
          Paragraph{
              "--profile times nothing. Each call lies in an NVTX range with its variant's name, so put this "
              "before the command:"},
          Listing{{"ncu --nvtx --nvtx-include 'VARIANT/' --set full -o profile"}}};
}

bool is_alone(const Record& record, const std::vector<Sweep>& sweeps) {
  return sweeps.size() == 1 && record.complete;
}

Document case_section(const CaseResult& result, const Machine& machine, bool folded, CellMarks& marks) {
  const std::optional<TimedVariant> subject = featured_variant(result);
  Document document{Heading{case_title(result), folded,
                            subject ? subject->label() + ", " + format_time(subject->time_ns()) : "no time"}};
  if (folded) append(document, job_view(result).answer);
  append(document, case_tables(result, machine, marks));
  append(document, time_view(result, machine));
  return document;
}

Document charts_of(const CaseResult& result, const Machine& machine) {
  Document document = explained_rows_view(result, true);
  append(document, ladder_chart(result));
  append(document, speed_chart(result));
  append(document, roofline_chart({&result}, machine));
  append(document, samples_chart(result));
  append(document, split_chart(result, machine));
  if (const auto& thumbnails = result.thumbnails)
    append(document, {Picture{"Input", thumbnails->input}, Picture{"Output", thumbnails->output}});
  return document;
}

Document illustrated(const Sweep& sweep, const Record& record, CellMarks& marks) {
  const Machine& machine = record.machine;
  Document document;
  if (sweep.size() > 1) {
    document.emplace_back(Heading{sweep_title(sweep), sweep.size() < record.cases.size(), "all sizes"});
    append(document, sweep_tables(sweep, machine, marks));
    append(document, sweep_chart(sweep));
    append(document, roofline_chart(sweep, machine));
  }
  for (const CaseResult* result : sweep)
    append(document, case_section(*result, machine, record.cases.size() > 1, marks));
  append(document, charts_of(*sweep.back(), machine));  // Of a sweep, the largest case stands for all.
  return document;
}

Document race_page(const Record& record, const std::vector<Sweep>& sweeps) {
  CellMarks marks;
  const Remarks remarks = remarks_on(sweeps, record.machine);
  Document document{Heading{record.cases.size() == 1 ? "The answer" : "The answers"}};
  append(document, summary(record, sweeps, marks));
  append(document, remarks.steps);
  append(document, cpu_speed_view(record));
  append(document, remarks.cautions);
  Document cases;
  for (const Sweep& sweep : sweeps) append(cases, illustrated(sweep, record, marks));
  // Under the first table that they explain, and before any chart.
  Document notes = marks.notes();
  const bool several = record.cases.size() > 1;
  if (several) append(document, std::exchange(notes, {}));
  if (several && !remarks.notes.empty())
    append(cases, {Heading{"Notes", true, "how the variants were checked and timed"}});
  append(notes, remarks.notes);
  const auto is_figure = [](const Element& each) {
    return std::holds_alternative<Chart>(each) || std::holds_alternative<Picture>(each);
  };
  cases.insert(several ? cases.end() : std::ranges::find_if(cases, is_figure), notes.begin(), notes.end());
  append(document, std::move(cases));
  return document;
}

}  // namespace

Document opening_view(const Record& record) {
  const Machine& machine = record.machine;
  Document document{Paragraph{fmt::format("{}, {} thread{}, {}", machine.cpu.model, machine.cpu.threads,
                                          machine.cpu.threads == 1 ? "" : "s", machine.cpu.simd),
                              Tone::plain, "CPU"}};
  const std::string card =
      machine.gpu ? fmt::format("{}, running {} code; its context took {} to start", machine.gpu->name,
                                machine.gpu->code_path, format_time(machine.gpu->context_ns))
                  : "skipped: " + machine.no_gpu_reason.value_or("");
  document.emplace_back(Paragraph{card, Tone::plain, "GPU"});
  for (const Warning& warning : record.warnings) document.emplace_back(warning_paragraph(warning));
  return document;
}

Document sweep_view(const Sweep& sweep, const Machine& machine) {
  CellMarks marks;
  const Remarks remarks = remarks_on({&sweep, 1}, machine);
  Document document{Heading{sweep_title(sweep)}};
  append(document, answer_view({&sweep, 1}));
  append(document, sweep_tables(sweep, machine, marks));
  append(document, explained_rows_view(*sweep.back(), false));
  if (sweep.size() == 1) append(document, time_view(*sweep.front(), machine));
  for (const Document& part : {remarks.steps, remarks.cautions, remarks.notes, marks.notes()})
    append(document, part);
  return document;
}

Document finished_view(const Sweep& sweep, const Record& record, bool alone) {
  Document document;
  if (record.profiled) {
    for (const CaseResult* result : sweep) append(document, profile_view(*result, record.machine));
    return document;
  }
  if (alone) return sweep_view(sweep, record.machine);
  CellMarks explained_in_the_closing;
  document.emplace_back(Heading{sweep_title(sweep)});
  append(document, sweep.size() == 1 ? job_view(*sweep.front()).answer : pace_of_sweep(sweep));
  append(document, sweep_tables(sweep, record.machine, explained_in_the_closing));
  append(document, explained_rows_view(*sweep.back(), false));
  return document;
}

Document closing_view(const Record& record) {
  const std::vector<Sweep> sweeps = sweeps_of(record.cases);
  Document document = profiler_hint(record);
  if (!sweeps.empty() && !is_alone(record, sweeps) && !record.profiled) {
    CellMarks marks;
    for (const Sweep& sweep : is_a_ranking(record) ? std::span<const Sweep>() : sweeps)
      sweep_tables(sweep, record.machine, marks);
    const Remarks remarks = remarks_on(sweeps, record.machine);
    const Document answers = summary(record, sweeps, marks);
    // The answers come last, where a terminal leaves them in sight.
    Document notes = marks.notes();
    append(notes, remarks.notes);
    append(notes, remarks.cautions);
    if (!notes.empty()) document.emplace_back(Heading{"Notes"});
    for (const Document& part : {notes, {Heading{"Summary"}}, answers, remarks.steps}) append(document, part);
  } else if (is_a_ranking(record)) {  // It replaces sweep_view(), which would have said these.
    Document notes = faults(record, CaseNames(sweeps));
    append(notes, remarks_on(sweeps, record.machine).cautions);
    if (!notes.empty()) document.emplace_back(Heading{"Notes"});
    append(document, notes);
  }
  append(document, cpu_speed_view(record, is_alone(record, sweeps)));
  append(document, kernels_view(record));
  append(document, ranking_view(record));
  append(document, against_view(record));
  append(document, pitfall_summary_view(record.pitfalls));
  if (!record.complete) document.emplace_back(Heading{"Incomplete"});
  append(document, incomplete(record));
  return document;
}

Document terminal_view(const Record& record) {
  if (record.check) return check_view(record, *record.check);
  if (record.explain) return explain_view(*record.explain, record.explain->command, false);
  Document document = opening_view(record);
  if (!is_a_ranking(record)) {
    const std::vector<Sweep> sweeps = sweeps_of(record.cases);
    for (const Sweep& sweep : sweeps)
      append(document, finished_view(sweep, record, is_alone(record, sweeps)));
  }
  for (const PitfallResult& pitfall : record.pitfalls) append(document, pitfall_view(pitfall));
  append(document, closing_view(record));
  return document;
}

Document page_view(const Record& record) {
  if (record.check) return check_page(record, *record.check);
  if (record.explain) return explain_view(*record.explain, record.explain->command, true);
  const std::vector<Sweep> sweeps = sweeps_of(record.cases);
  Document document = opening_view(record);
  append(document, incomplete(record));
  append(document, against_view(record));
  append(document, ranking_view(record));
  if (record.profiled) {
    for (const Sweep& sweep : sweeps) append(document, finished_view(sweep, record, true));
  } else if (!sweeps.empty()) {
    append(document, race_page(record, sweeps));
  }
  append(document, profiler_hint(record));
  append(document, kernels_view(record));
  append(document, symptoms_view(record.pitfalls));
  for (const PitfallResult& pitfall : record.pitfalls) append(document, pitfall_section(pitfall));
  append(document, machine_view(record));
  return document;
}

}  // namespace photofinish
