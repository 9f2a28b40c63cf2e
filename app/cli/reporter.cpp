#include "app/cli/reporter.hpp"

#include <utility>

#include "app/report/findings/standings.hpp"
#include "app/report/views/views.hpp"
#include "app/support/clock.hpp"

namespace photofinish {

Reporter::Reporter(Record record, const Machine& machine, const Outputs& outputs, std::size_t steps)
    : record_(std::move(record)), machine_(machine), outputs_(outputs), progress_(steps), steps_(steps) {
  record_.started_utc = utc_now();
  record_.machine = machine;
  outputs_.print(opening_view(record_));
}

void Reporter::add(CaseResult result, bool ends_sweep) {
  record_.cases.push_back(std::move(result));
  progress_.next_step();
  if (ends_sweep) show_new_cases();
}

void Reporter::add(PitfallResult result) {
  progress_.next_step();
  outputs_.print(pitfall_view(record_.pitfalls.emplace_back(std::move(result))));
}

void Reporter::show_new_cases() {
  record_.machine = machine_;  // By now with its ceilings.
  const std::size_t first = std::exchange(cases_shown_, record_.cases.size());
  if (is_a_ranking(record_)) return;
  const std::vector<Sweep> sweeps = sweeps_of(std::span(record_.cases).subspan(first));
  for (const Sweep& sweep : sweeps) outputs_.print(finished_view(sweep, record_, sweep.size() == steps_));
}

const Record& Reporter::close(bool complete) {
  record_.complete = complete;
  progress_.clear();
  // With nothing to show, it must not replace the files of an earlier run.
  if (!complete && record_.cases.empty() && record_.pitfalls.empty()) return record_;
  show_new_cases();
  outputs_.print(closing_view(record_));
  outputs_.save(record_);
  return record_;
}

}  // namespace photofinish
