#include "app/report/views/cells.hpp"

#include <fmt/format.h>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/report/findings/standings.hpp"
#include "app/support/units.hpp"

namespace photofinish {

std::string time_cell(const Estimate& time_ns) {
  return fmt::format("{} {:>5}", format_time(time_ns.median), format_margin(relative_margin(time_ns)));
}

std::string ratio_cell(const Estimate& ratio) { return is_tie(ratio) ? "tie" : format_ratio(ratio.median); }

GridRow untimed_row(std::vector<std::string> cells, const VariantResult& variant) {
  return {std::move(cells), variant.status == Status::skipped ? Tone::faint : Tone::bad,
          fmt::format("{}: {}", name_of(variant.status), variant.reason)};
}

Grid standings_grid(const std::string& first_column) {
  return {{first_column, "variant", "baseline", "time", "ceiling", "speedup", "+transfers"}, {}, 3};
}

GridRow standing_row(const std::string& name, const CaseResult& result) {
  const std::vector<Finisher> order = finishers(result);
  if (order.empty()) return {{name}, Tone::faint, "no variant was timed"};
  // Among CPU variants alone, the answer is the fastest, baseline or not.
  const Finisher subject =
      fastest_on(Processor::gpu, result) ? challenger(result).value_or(order.front()) : order.front();
  const Timing& timing = *subject.timing;
  const bool compared = timing.speedup && timing.end_to_end_speedup && !subject.is_baseline();
  return {{name, subject.label(), compared ? timing.speedup->baseline : "-", format_time(subject.time_ns()),
           fmt::format("{} {:>4}", name_of(timing.ceiling.bound), format_share(timing.ceiling.fraction)),
           compared ? ratio_cell(*timing.speedup) : "-",
           compared ? ratio_cell(*timing.end_to_end_speedup) : "-"}};
}

Paragraph warning_paragraph(const Warning& warning) {
  return {warning.message + ". " + warning.fix, Tone::caution, "Warning:"};
}

}  // namespace photofinish
