// The pitfalls on a terminal.
#pragma once

#include <span>

#include "app/record/record.hpp"
#include "app/report/table.hpp"

namespace photofinish {

/// Empty for a skipped one, which only the summary shows.
std::string render_pitfall(const PitfallResult& pitfall, Style style);

std::string render_pitfall_summary(std::span<const PitfallResult> pitfalls, Style style);

/// Such as "12.3 µs ±0.4%".
std::string measurement_text(const Measurement& measurement);

/// The measurements after the wrong and the right one, as tables. Those labelled "row: column" make grids.
std::vector<std::vector<TableRow>> detail_tables(const PitfallResult& pitfall);

}  // namespace photofinish
