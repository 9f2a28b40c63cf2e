// A title that tells a page from those of other runs: what ran, against what, and where.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/report/views/views.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

constexpr std::size_t most_names_in_title = 3;

std::string names_or_count(const std::vector<std::string>& names, std::string_view plural) {
  return names.size() <= most_names_in_title ? listed(names) : fmt::format("{} {}", names.size(), plural);
}

std::vector<std::string> each_once(std::vector<std::string> names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::string pitfalls_subject(const Record& record) {
  std::vector<std::string> names(record.pitfalls.size());
  std::ranges::transform(record.pitfalls, names.begin(), &PitfallResult::name);
  return names.size() <= most_names_in_title ? "Timing pitfalls: " + listed(names)
                                             : names_or_count(names, "timing pitfalls");
}

std::string cases_subject(const Record& record) {
  const std::vector<Sweep> sweeps = sweeps_of(record.cases);
  if (sweeps.empty()) return "A run with no results";
  std::vector<std::string> workloads;
  std::set<std::string> sizes;
  for (const Sweep& sweep : sweeps) {
    workloads.push_back(sweep.front()->workload);
    sizes.insert(sizes_text(sweep, sweep));
  }
  std::string text =
      sweeps.size() == 1 ? sweep_title(sweeps.front()) : names_or_count(each_once(workloads), "workloads");
  if (sweeps.size() > 1 && sizes.size() == 1) text += " at " + *sizes.begin();

  std::vector<std::string> variants;
  for (const CaseResult& result : record.cases) {
    for (const TimedVariant& each : timed_variants(result)) variants.push_back(each.variant->name);
  }
  variants = each_once(variants);
  return variants.empty() || variants.size() > most_names_in_title ? text : text + ": " + listed(variants);
}

}  // namespace

std::string page_title(const Record& record) {
  if (record.check) return check_title(*record.check);
  if (record.explain) return explain_title(*record.explain);
  const Machine& machine = record.machine;
  const std::string place = machine.gpu ? machine.gpu->name
                                        : fmt::format("{} thread{} of {}", machine.cpu.threads,
                                                      machine.cpu.threads == 1 ? "" : "s", machine.cpu.model);
  return fmt::format("{}, on {}", record.pitfalls.empty() ? cases_subject(record) : pitfalls_subject(record),
                     place);
}

std::string comparison_title(const Comparison& comparison) {
  std::vector<std::string> names;
  for (const SavedRun& run : comparison.runs.subspan(1)) names.push_back(run.name);
  return fmt::format("{} compared with {}", names_or_count(names, "runs"), comparison.runs.front().name);
}

}  // namespace photofinish
