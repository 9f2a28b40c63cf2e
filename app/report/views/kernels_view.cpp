// The user's own kernels, over a whole run: how each was called, the winners of a tuning, and a ranking.
#include <fmt/format.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/findings/standings.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/grouped.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Each on a line of its own that is never broken, so that it can be copied.
Document calls_of(const Record& record) {
  Grouped<std::string> calls;
  for (const CaseResult& result : record.cases) {
    for (const VariantResult& variant : result.variants) {
      const std::optional<KernelInfo>& kernel = variant.kernel;
      if (!kernel || !kernel->call || is_also_ran(variant, result)) continue;
      calls.add(fmt::format("{}, from {}:", kernel_name(variant), file_of(*kernel)), *kernel->call);
    }
  }
  if (calls.size() == 0) return {};
  Document document{Heading{"How your kernels were called"}};
  for (const auto& [kernel, lines] : calls) append(document, {Paragraph{kernel}, Listing{lines}});
  return document;
}

Document tuning_of(const Record& record) {
  Grid grid{.header = {"case", "kernel", "winner", "time ±95%", "tried", "raced"},
            .left_columns = 3,
            .minor_columns = {"kernel", "tried", "raced"}};
  for (const CaseResult& result : record.cases) {
    for (const TimedVariant& timed : timed_variants(result)) {
      const std::optional<Tuning> tuning = timed.variant->kernel.value_or(KernelInfo{}).tuning;
      if (!tuning || !tuning->winner) continue;
      const auto count = [&](const auto& holds) {
        return std::to_string(std::ranges::count_if(result.variants, [&](const VariantResult& each) {
          return kernel_name(each) == tuning->kernel && holds(each);
        }));
      };
      grid.rows.push_back({{case_title(result), tuning->kernel, tuning->flags, time_cell(timed),
                            count([](const VariantResult&) { return true; }),
                            count([](const VariantResult& each) { return each.status == Status::ok; })}});
    }
  }
  if (grid.rows.empty()) return {};
  return {Heading{"Tuning"}, grid,
          Paragraph{"Heats chose each winner. Its time is from the race that followed, so that being chosen "
                    "does not flatter it.",
                    Tone::faint}};
}

GridRow standing_row(const Standing& standing, const Standing& first, bool each_size) {
  GridRow row{{standing.rank ? std::to_string(*standing.rank) : "", file_of(*standing.kernel),
               standing.kernel->entry, standing.faulty ? "" : limits_of(*standing.kernel)}};
  if (standing.status != "ok") {
    row.tone = standing.status == "skipped" ? Tone::faint : Tone::bad;
    const std::string timed =
        standing.timed_cases() > 0
            ? fmt::format("timed at {} of {} sizes; ", standing.timed_cases(), standing.times_ns.size())
            : "";
    row.remark = fmt::format("{}{}: {}", timed, standing.status, standing.reason);
    return row;
  }
  for (const std::optional<double>& time_ns : each_size ? standing.times_ns : std::vector{standing.mean_ns()})
    row.cells.push_back(time_ns ? format_time(*time_ns) : "not timed");
  row.cells.push_back(format_ratio(first.mean_ns().value_or(0) / standing.mean_ns().value_or(1)));
  row.cells.emplace_back(standing.cause != nullptr ? name_of(standing.cause->cause) : "");
  return row;
}

}  // namespace

Document ranking_view(const Record& record) {
  const std::vector<Standing> standings = standings_of(record);
  if (standings.size() < 2 || !record.machine.gpu || record.profiled) return {};
  const bool each_size = record.cases.size() <= 3;
  Grid grid{.header = {"rank", "file", "entry", "limits"},
            .left_columns = 4,
            .minor_columns = {"entry"},
            .whole_lines = true};
  for (const CaseResult& result : each_size ? std::span(record.cases) : std::span<const CaseResult>())
    grid.minor_columns.insert(grid.header.emplace_back(short_size(result.params.size)));
  if (!each_size) grid.header.emplace_back("mean time");
  grid.header.insert(grid.header.end(), {"speed", "first cause"});
  for (const Standing& standing : standings)
    grid.rows.push_back(standing_row(standing, standings.front(), each_size));
  drop_empty_columns(grid);
  return {Heading{"Ranking"}, grid,
          Paragraph{fmt::format("The speed is against the first{}. Neighbours within a percent or two may "
                                "change places in another run.",
                                record.cases.size() > 1 ? ", by the geometric mean over all sizes" : ""),
                    Tone::faint}};
}

Document kernels_view(const Record& record) {
  Document document = calls_of(record);
  append(document, tuning_of(record));
  return document;
}

}  // namespace photofinish
