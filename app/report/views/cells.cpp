#include "app/report/views/cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/record/names.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/units.hpp"

namespace photofinish {

std::string time_cell(const Estimate& time_ns, std::size_t rounds) {
  return fmt::format("{} {:>5}", format_time(time_ns.median),
                     rounds < fewest_for_interval ? "±?" : format_margin(relative_margin(time_ns)));
}

std::string time_cell(const TimedVariant& timed) { return time_cell(timed.timing->time_ns, timed.rounds()); }

std::string CellMarks::ratio(const std::optional<SpeedRatio>& ratio) {
  if (!ratio) return "";
  if (ratio->difference == Difference::tie) return "tie";
  if (!ratio->undecided()) return format_ratio(ratio->median);
  doubts_.insert(ratio->doubt);
  return format_ratio(ratio->median) + "?";
}

std::string CellMarks::speedup(const TimedVariant& timed, const TimedVariant& baseline) {
  if (timed == baseline) return "baseline";
  const SpeedRatio speed = speed_over(timed, baseline);
  differs_from_times_ |= std::abs(speed.median * timed.time_ns() / baseline.time_ns() - 1) > 0.01;
  return ratio(speed);
}

std::string CellMarks::share(const Ceiling& ceiling) {
  if (!beats_ceiling(ceiling.fraction)) return format_share(ceiling.fraction);
  beaten_ceilings_.insert(ceiling.bound);
  return ">100%";
}

Document CellMarks::notes() const {
  Document document;
  const auto add = [&](const std::string& text) { document.emplace_back(Paragraph{text, Tone::faint}); };
  if (transfers_)
    add("+pinned and +pageable include upload and download; a cv::Mat or a std::vector is pageable.");
  std::vector<std::string_view> reasons;
  reasons.reserve(doubts_.size());
  for (const Doubt doubt : doubts_) reasons.push_back(how_to_decide(doubt));
  if (!reasons.empty()) add(fmt::format("A ratio with a ? is undecided: {}.", fmt::join(reasons, "; or ")));
  if (differs_from_times_)
    add("Speedups are paired, round by round, so some differ from the ratio of the times shown.");
  if (!beaten_ceilings_.empty())
    add(fmt::format(
        "Over 100%, the measured ceiling is not the limit{}.",
        beaten_ceilings_.contains(Bound::memory) ? ": a job that mostly reads can beat a copy" : ""));
  return document;
}

Tone tone_of(const std::optional<SpeedRatio>& ratio) {
  if (ratio && ratio->wins()) return Tone::win;
  return ratio && ratio->difference == Difference::slower ? Tone::loss : Tone::plain;
}

std::string transfers_header(HostMemory memory) { return fmt::format("+{}", name_of(memory)); }

GridRow untimed_row(const VariantResult& variant) {
  return {{variant.label()},
          is_faulty(variant) ? Tone::bad : Tone::faint,
          fmt::format("{}: {}", status_word(variant), reason_for(variant))};
}

void add_variant_columns(Grid& grid, std::span<const TimedVariant> variants) {
  const auto other_side = std::ranges::find_if(
      variants, [&](const TimedVariant& each) { return each.on_gpu() != variants.front().on_gpu(); });
  const std::size_t second = other_side == variants.end() ? 1 : other_side - variants.begin();
  for (std::size_t i = 0; i < variants.size(); ++i) {
    grid.header.push_back(variants[i].label());
    if (i != 0 && i != second) grid.minor_columns.insert(variants[i].label());
  }
  grid.splits = true;
}

void drop_empty_columns(Grid& grid) {
  for (std::size_t column = grid.header.size(); column-- > 1;) {
    const auto reaches = [&](const GridRow& row) { return column < row.cells.size(); };
    if (std::ranges::any_of(grid.rows,
                            [&](const GridRow& row) { return reaches(row) && !row.cells[column].empty(); }))
      continue;
    const auto place = static_cast<std::ptrdiff_t>(column);
    grid.header.erase(grid.header.begin() + place);
    for (GridRow& row : grid.rows) {
      if (reaches(row)) row.cells.erase(row.cells.begin() + place);
    }
    if (column < grid.left_columns) --grid.left_columns;
  }
}

Paragraph warning_paragraph(const Warning& warning) {
  return {warning.message + ". " + warning.fix, Tone::caution, "Warning:"};
}

}  // namespace photofinish
