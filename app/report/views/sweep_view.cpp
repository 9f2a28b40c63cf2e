// A sweep of sizes: a line for each, and every variant's times and speedups.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "app/report/findings/answer.hpp"
#include "app/report/views/overview.hpp"
#include "app/report/views/views.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

Grid transposed(const Grid& grid) {
  Grid turned{.header = {grid.header.front()}, .splits = grid.splits};
  for (const GridRow& row : grid.rows) turned.header.push_back(row.cells.front());
  for (std::size_t column = 1; column < grid.header.size(); ++column) {
    GridRow& line = turned.rows.emplace_back(GridRow{{grid.header[column]}});
    for (const GridRow& row : grid.rows) line.cells.push_back(row.cells[column]);
  }
  return turned;
}

using CellOfVariant = std::function<std::string(const TimedVariant&, const CaseResult&)>;

/// A cell for each variant and size. Whichever there are more of run down the page.
Grid variants_by_size(const std::string& corner, const Sweep& sweep, const CellOfVariant& cell_of) {
  Grid grid{.header = {corner}, .splits = true};
  std::map<std::string, std::size_t> rows;
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    grid.header.push_back(size_of(sweep[i], sweep));
    for (const TimedVariant& each : timed_variants(*sweep[i])) {
      const auto [place, fresh] = rows.try_emplace(each.label(), grid.rows.size());
      if (fresh) grid.rows.emplace_back(GridRow{{each.label()}}).cells.resize(1 + sweep.size(), "skipped");
      grid.rows[place->second].cells[1 + i] = cell_of(each, *sweep[i]);
    }
  }
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    for (const VariantResult& variant : sweep[i]->variants) {
      const auto place = rows.find(variant.label());
      if (place != rows.end() && !as_timed(variant))
        grid.rows[place->second].cells[1 + i] = status_word(variant);
    }
  }
  return sweep.size() > grid.rows.size() ? transposed(grid) : grid;
}

Document variant_grids(const Sweep& sweep, CellMarks& marks) {
  if (std::ranges::all_of(sweep, [](const CaseResult* result) { return timed_variants(*result).empty(); }))
    return {};
  Document document{variants_by_size(
      "time of a call", sweep,
      [](const TimedVariant& timed, const CaseResult&) { return format_time(timed.time_ns()); })};
  const auto speedup_cell = [&](const TimedVariant& timed, const CaseResult& result) -> std::string {
    const std::optional<TimedVariant> baseline = baseline_of(result);
    return baseline ? marks.speedup(timed, *baseline) : "no rival";
  };
  if (std::ranges::any_of(sweep, [](const CaseResult* result) { return timed_variants(*result).size() > 1; }))
    document.emplace_back(variants_by_size("speedup", sweep, speedup_cell));
  return document;
}

}  // namespace

Document sweep_tables(const Sweep& sweep, const Machine& machine, CellMarks& marks) {
  if (sweep.size() == 1) return case_tables(*sweep.front(), machine, marks);
  Overview overview(Overview::Of::sizes);
  for (const CaseResult* result : sweep)
    overview.add(size_of(result, sweep), case_title(*result), *result, machine, marks);
  Grid grid = overview.grid();
  if (is_over_batches(sweep)) grid.header.front() = "batch";
  Document document{grid};
  append(document, overview.legend());
  append(document, variant_grids(sweep, marks));
  if (const Document launches = launch_view(*sweep.back()); !launches.empty()) {
    document.emplace_back(Paragraph{fmt::format("The launches at {}:", size_of(sweep.back(), sweep))});
    append(document, launches);
  }
  return document;
}

}  // namespace photofinish
