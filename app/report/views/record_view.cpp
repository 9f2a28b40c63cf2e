// A whole run: on a terminal, and on a page.
#include <fmt/format.h>

#include "app/report/charts/charts.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/machine_view.hpp"
#include "app/report/views/views.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Must not be missed by a reader who stops at the summary.
Document caveats(const Record& record) {
  Document document;
  for (const CaseResult& result : record.cases) {
    for (const VariantResult& variant : result.variants) {
      if (variant.status != Status::wrong && variant.status != Status::failed) continue;
      document.emplace_back(Paragraph{fmt::format("{}: {} {}.", case_name(result), variant.label(),
                                                  variant.status == Status::wrong ? "is wrong" : "failed"),
                                      Tone::bad});
    }
  }
  return document;
}

Document summary(const Record& record, const std::vector<Sweep>& sweeps, bool with_answers) {
  Document document{Heading{with_answers ? "The answers" : "Summary"}};
  Grid grid = standings_grid("case");
  for (const Sweep& sweep : sweeps) {
    if (with_answers) append(document, break_even_view(sweep, record.machine));
    grid.rows.push_back(
        standing_row(sweep.back()->workload + " " + short_size(sweep.back()->params.size), *sweep.back()));
  }
  if (sweeps.size() == 1) document.emplace_back(Paragraph{answer(*sweeps.front().back())});
  document.emplace_back(std::move(grid));
  append(document, caveats(record));
  return document;
}

Document incomplete(const Record& record) {
  if (record.complete) return {};
  return {Heading{"Incomplete"},
          Paragraph{"The run ended early. Only the work shown was finished.", Tone::caution}};
}

Document illustrated(const Sweep& sweep, const Machine& machine) {
  Document document;
  if (sweep.size() > 1) {
    document = sweep_view(sweep, machine);
    append(document, sweep_chart(sweep));
    append(document, roofline_chart(sweep, machine));
  }
  for (const CaseResult* result : sweep) {
    append(document, case_view(*result, machine));
    if (result != sweep.back()) continue;  // Of a sweep, the largest case stands for all.
    append(document, speedup_chart(*result));
    append(document, roofline_chart({result}, machine));
    append(document, samples_chart(*result));
    append(document, split_chart(*result, machine));
    if (const auto& thumbnails = result->thumbnails) {
      append(document, {Picture{"Input", thumbnails->input}, Picture{"Output", thumbnails->output}});
    }
  }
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

Document closing_view(const Record& record) {
  const std::vector<Sweep> sweeps = sweeps_of(record.cases);
  Document document = sweeps.size() > 1 && !record.profiled ? summary(record, sweeps, false) : Document();
  append(document, pitfall_summary_view(record.pitfalls));
  append(document, incomplete(record));
  return document;
}

Document terminal_view(const Record& record) {
  Document document = opening_view(record);
  for (const Sweep& sweep : sweeps_of(record.cases)) append(document, sweep_view(sweep, record.machine));
  for (const PitfallResult& pitfall : record.pitfalls) append(document, pitfall_view(pitfall));
  append(document, closing_view(record));
  return document;
}

Document page_view(const Record& record) {
  const std::vector<Sweep> sweeps = sweeps_of(record.cases);
  Document document = opening_view(record);
  append(document, incomplete(record));
  if (!sweeps.empty()) {
    append(document, summary(record, sweeps, true));
    document.emplace_back(
        Paragraph{"Every time belongs to a checked answer, and is the median of rounds that the variants ran "
                  "in turn. A speedup is over the baseline, kernel only and then with upload and download. "
                  "A ceiling is the least time that this machine was measured to need.",
                  Tone::faint});
  }
  append(document, pitfall_summary_view(record.pitfalls));
  for (const Sweep& sweep : sweeps) append(document, illustrated(sweep, record.machine));
  for (const PitfallResult& pitfall : record.pitfalls) append(document, pitfall_view(pitfall));
  append(document, machine_view(record));
  return document;
}

std::string page_title(const Record& record) {
  return "photofinish on " + (record.machine.gpu ? record.machine.gpu->name : record.machine.cpu.model);
}

}  // namespace photofinish
