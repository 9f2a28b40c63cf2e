// The user's variants against their older selves, and what a gate makes of that.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/record/gate.hpp"
#include "app/record/statistics.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/findings/ranking.hpp"
#include "app/report/findings/speedups.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Such as "+12.0% (+10.9 to +13.2)".
std::string change_cell(const Estimate& ratio) {
  if (ratio.median >= 2)
    return fmt::format("{} ({})", format_ratio(ratio.median), format_interval(ratio.ci95));
  const auto percent = [](double each) { return 100 * (each - 1); };
  return fmt::format("{:+.1f}% ({:+.1f} to {:+.1f})", percent(ratio.median), percent(ratio.ci95[0]),
                     percent(ratio.ci95[1]));
}

std::string verdict_of(const Change& change, std::size_t rounds) {
  if (change.gate == Gate::within) return "within the limit";
  if (change.gate) return change.gate == Gate::slower ? "over the limit" : "undecided";
  const auto difference = [&](const Estimate& ratio) { return difference_of(divide(1, ratio), rounds); };
  const bool host_is_slower = change.with_host && difference(*change.with_host) == Difference::slower;
  return std::string(word_for(host_is_slower ? Difference::slower : difference(change.time.value())));
}

GridRow change_row(const VariantResult& variant, const CaseResult& result) {
  const Change& change = variant.change.value();
  GridRow row{{case_title(result), variant.label()}};
  const auto old = std::ranges::find(result.variants, change.old, &VariantResult::label);
  const std::optional<TimedVariant> now = as_timed(variant);
  const std::optional<TimedVariant> before = old == result.variants.end() ? std::nullopt : as_timed(*old);
  if (!now || !before || !change.time) {
    row.tone = is_faulty(variant) ? Tone::bad : Tone::caution;
    row.remark = old == result.variants.end() ? "the older code has no such variant"
                                              : "the older one is " + status_word(*old);
    if (!now) row.remark = status_word(variant) + ": " + reason_for(variant);
    return row;
  }
  row.cells.insert(row.cells.end(),
                   {format_time(before->time_ns()), format_time(now->time_ns()), change_cell(*change.time),
                    change.with_host ? change_cell(*change.with_host) : "",
                    verdict_of(change, std::min(now->rounds(), before->rounds()))});
  if (change.gate)
    row.tone = std::array{Tone::good, Tone::bad, Tone::caution}.at(static_cast<std::size_t>(*change.gate));
  return row;
}

Paragraph gate_sentence(const Record& record, double limit_percent) {
  bool faulty = false;
  bool needs_time = false;
  for (const CaseResult& result : record.cases) {
    for (const VariantResult& variant : result.variants) {
      faulty = faulty || (variant.old != true && is_faulty(variant));
      needs_time =
          needs_time || (variant.change && variant.change->time && variant.change->gate == Gate::undecided);
    }
  }
  const Gate gate = gate_of(record);
  if (faulty) return {"a variant is wrong, or has failed.", Tone::bad, "Failed:"};
  if (gate == Gate::slower)
    return {fmt::format("a variant takes over {:g}% longer than before.", limit_percent), Tone::bad,
            "Failed:"};
  if (gate == Gate::within)
    return {fmt::format("no variant takes over {:g}% longer than before.", limit_percent), Tone::good,
            "Passed:"};
  return {needs_time
              ? fmt::format(
                    "the rounds do not show which side of {:g}% a variant is on. Give a longer --max-time.",
                    limit_percent)
              : "a variant has nothing to be compared with. Leave it out with --variants.",
          Tone::caution, "Undecided:"};
}

}  // namespace

Document against_view(const Record& record) {
  if (!record.against) return {};
  Grid grid{.header = {"case", "variant", "old", "new", "change in time", "with the host's", "verdict"},
            .left_columns = 2,
            .minor_columns = {"old", "new", "with the host's"}};
  for (const CaseResult& result : record.cases) {
    for (const VariantResult& variant : result.variants) {
      if (variant.change) grid.rows.push_back(change_row(variant, result));
    }
  }
  if (record.cases.size() == 1) {
    grid.header.erase(grid.header.begin());
    for (GridRow& row : grid.rows) row.cells.erase(row.cells.begin());
    grid.left_columns = 1;
  }
  drop_empty_columns(grid);
  Document document{Heading{"Against " + record.against->code}, grid};
  if (const auto& limit = record.against->limit_percent) document.emplace_back(gate_sentence(record, *limit));
  return document;
}

}  // namespace photofinish
