#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/report/charts/charts.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/machine_view.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string listed(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(names, ", "));
}

Document runs_view(const Comparison& comparison) {
  std::map<const SavedRun*, std::map<std::string_view, int>> verdicts;
  for (const ComparedCase& shared : comparison.cases) {
    for (const ComparedTime& time : shared.times) ++verdicts[time.run][time.verdict()];
  }
  Grid grid{{"file", "processor", "faster", "ties", "slower"}, {}, 2};
  for (const SavedRun& run : comparison.runs) {
    const Machine& machine = run.record.machine;
    GridRow& row = grid.rows.emplace_back(
        GridRow{{run.name, shortened(machine.gpu ? machine.gpu->name : machine.cpu.model, 42)}});
    if (&run == &comparison.runs.front()) {
      row.remark = "the reference";
      continue;
    }
    for (const char* verdict : {"faster", "tie", "slower"})
      row.cells.push_back(std::to_string(verdicts[&run][verdict]));
  }
  return {Heading{"The runs"}, grid};
}

Document compared_case_view(const ComparedCase& compared) {
  Grid grid{{"variant", "file", "time ±95%", "speed", "95% interval", ""}, {}, 2};
  for (const ComparedTime& time : compared.times) {
    GridRow row{{time.speed ? "" : time.variant->label(), time.run->name, time_cell(time.time_ns)}};
    if (time.speed) {
      row.cells.insert(row.cells.end(), {format_ratio(time.speed->median), format_interval(time.speed->ci95),
                                         std::string(time.verdict())});
    }
    if (time.verdict() == "slower") row.tone = Tone::caution;
    grid.rows.push_back(std::move(row));
  }
  Document document{Heading{case_title(*compared.reference)}, grid};
  append(document, comparison_chart(compared));
  return document;
}

/// For each fact on which the runs disagree, each value and who has it.
Document differences_view(std::span<const SavedRun> runs) {
  std::vector<std::map<std::string, std::string>> facts;
  std::vector<std::string> names;
  for (const SavedRun& run : runs) {
    const Facts own = machine_facts(run.record);
    facts.emplace_back(own.begin(), own.end());
    for (const auto& [name, value] : own) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  Grid grid;
  for (const std::string& name : names) {
    std::map<std::string, std::vector<std::string>> owners;
    for (std::size_t i = 0; i < runs.size(); ++i)
      owners[facts[i].try_emplace(name, "none").first->second].push_back(runs[i].name);
    if (owners.size() == 1) continue;
    std::string label = name;
    for (const auto& [value, who] : owners) {
      grid.rows.push_back(
          {{std::exchange(label, "")}, Tone::plain, fmt::format("{} ({})", value, listed(who))});
    }
  }
  const Heading heading{"What differs between the machines"};
  if (grid.rows.empty()) return {heading, Paragraph{"Nothing that the files record."}};
  return {heading, grid};
}

Document doubts_view(std::span<const SavedRun> runs) {
  std::map<std::string, std::vector<std::string>> owners;
  for (const SavedRun& run : runs) {
    const auto add = [&](const std::string& doubt) {
      std::vector<std::string>& who = owners[doubt];
      if (who.empty() || who.back() != run.name) who.push_back(run.name);
    };
    if (!run.record.complete) add("incomplete");
    for (const Warning& warning : run.record.warnings) add(warning.code);
    for (const CaseResult& result : run.record.cases) {
      for (const Warning& warning : result.warnings) add(warning.code);
    }
  }
  Document document;
  for (const auto& [doubt, who] : owners) {
    document.emplace_back(
        Paragraph{fmt::format("{} in {}; photofinish report says more.", doubt, listed(who)), Tone::caution,
                  "Warning:"});
  }
  return document;
}

Document regressions_view(const Comparison& comparison, double percent) {
  Document document{Heading{fmt::format("Slower by more than {:g}% and the noise", percent)}};
  for (const ComparedCase& shared : comparison.cases) {
    for (const ComparedTime& time : shared.times) {
      if (!time.slower_than(percent)) continue;
      document.emplace_back(Paragraph{
          fmt::format("{}: {} takes {} longer in {}.", case_title(*shared.reference), time.variant->label(),
                      format_share(1 / time.speed.value().median - 1), time.run->name),
          Tone::bad});
    }
  }
  if (document.size() == 1) document.emplace_back(Paragraph{"Nothing."});
  return document;
}

}  // namespace

Document comparison_view(const Comparison& comparison, std::optional<double> limit_percent) {
  Document document = runs_view(comparison);
  append(document, doubts_view(comparison.runs));
  for (const ComparedCase& compared : comparison.cases) append(document, compared_case_view(compared));
  if (!comparison.omissions.empty()) document.emplace_back(Heading{"Left out"});
  for (const Omission& omission : comparison.omissions) {
    document.emplace_back(Paragraph{fmt::format("{} {}.", omission.what, listed(omission.runs)),
                                    omission.fault ? Tone::bad : Tone::plain});
  }
  append(document, differences_view(comparison.runs));
  if (limit_percent) append(document, regressions_view(comparison, *limit_percent));
  return document;
}

}  // namespace photofinish
