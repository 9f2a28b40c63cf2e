#include "app/report/pitfalls_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

Tone tone_of(Verdict verdict) {
  return std::array{Tone::good, Tone::caution, Tone::faint}.at(static_cast<std::size_t>(verdict));
}

std::string render_attempt(std::string_view lead, const std::vector<std::string>& code,
                           const Measurement& reading, Tone tone, Style style) {
  std::string text =
      style.paint(wrap(lead, fmt::format("{}: {}", reading.label, measurement_text(reading))), tone);
  for (const std::string& line : code)
    text += fmt::format("    {} {}\n", style.paint("│", Tone::faint), printable(line));
  return text;
}

/// A grid's first row names its columns, and has an empty corner. A later row cannot bring a new column.
bool add_to_grid(std::vector<TableRow>& grid, const std::string& row, const std::string& column,
                 const std::string& value) {
  if (!grid.front().cells.front().empty()) return false;
  const bool new_row = grid.back().cells.front() != row;
  const std::size_t place = new_row ? 1 : grid.back().cells.size();
  if (place == grid.front().cells.size() && !new_row && grid.size() == 2)
    grid.front().cells.push_back(column);
  if (place >= grid.front().cells.size() || grid.front().cells[place] != column) return false;
  if (new_row) grid.push_back({{row}});
  grid.back().cells.push_back(value);
  return true;
}

}  // namespace

std::string measurement_text(const Measurement& measurement) {
  std::string text = format_quantity(measurement.value, measurement.unit);
  if (measurement.ci95 && measurement.value > 0)
    text += " " + format_margin(relative_margin(measurement.estimate()));
  return text;
}

std::vector<std::vector<TableRow>> detail_tables(const PitfallResult& pitfall) {
  std::vector<std::vector<TableRow>> tables;
  for (const Measurement& each : pitfall.measurements | std::views::drop(2)) {
    const std::vector<std::string> place = split(each.label, ": ");
    if (place.size() == 2) {
      const std::string value = format_quantity(each.value, each.unit);
      if (tables.empty() || !add_to_grid(tables.back(), place[0], place[1], value)) {
        tables.push_back({{{"", place[1]}, Tone::faint}, {{place[0], value}}});
      }
    } else {
      if (tables.empty() || tables.back().front().cells.front().empty()) tables.emplace_back();
      tables.back().push_back({{each.label, measurement_text(each)}});
    }
  }
  return tables;
}

std::string render_pitfall(const PitfallResult& pitfall, Style style) {
  if (pitfall.measurements.size() < 2) return "";
  std::string text =
      "\n" + style.paint(wrap(printable(pitfall.name) + ": ", pitfall.symptom), Tone::strong) + "\n";
  text += render_attempt("  Wrong  ", pitfall.wrong_code, pitfall.measurements[0], Tone::bad, style);
  text += render_attempt("  Right  ", pitfall.right_code, pitfall.measurements[1], Tone::good, style);
  for (const std::vector<TableRow>& table : detail_tables(pitfall)) text += "\n" + render_table(table, style);
  text += "\n" + wrap("  Why    ", pitfall.why);
  if (pitfall.note) text += wrap("  Note   ", *pitfall.note);
  text += style.paint(wrap("  Rule   ", pitfall.rule), Tone::faint);
  return text +
         style.paint(wrap("  Seen   ", fmt::format("{}: {}.", name_of(pitfall.verdict), pitfall.reason)),
                     tone_of(pitfall.verdict));
}

std::string render_pitfall_summary(std::span<const PitfallResult> pitfalls, Style style) {
  if (pitfalls.empty()) return "";
  std::vector<TableRow> rows{{{"pitfall", "verdict", "wrong", "right", "factor"}, Tone::faint}};
  for (const PitfallResult& pitfall : pitfalls) {
    TableRow& row = rows.emplace_back(TableRow{{pitfall.name, std::string(name_of(pitfall.verdict))}});
    if (pitfall.verdict != Verdict::reproduced) row.tone = tone_of(pitfall.verdict);
    if (pitfall.verdict == Verdict::skipped) row.remark = pitfall.reason;
    for (const Measurement& each : pitfall.measurements | std::views::take(2))
      row.cells.push_back(format_quantity(each.value, each.unit));
    if (pitfall.factor) row.cells.push_back(format_ratio(*pitfall.factor));
  }
  return fmt::format("\n{}\n{}\n  {} of {} reproduced.\n", style.paint("Summary", Tone::strong),
                     render_table(rows, style, 2),
                     std::ranges::count(pitfalls, Verdict::reproduced, &PitfallResult::verdict),
                     pitfalls.size());
}

}  // namespace photofinish
