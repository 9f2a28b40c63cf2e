// One case's tables, and where its time goes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "app/report/findings/answer.hpp"
#include "app/report/findings/climb.hpp"
#include "app/report/findings/costs.hpp"
#include "app/report/findings/notes.hpp"
#include "app/report/findings/standings.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string error_cell(const Accuracy& accuracy) {
  std::string text = accuracy.max_abs_error == 0 ? "exact" : fmt::format("{:.1e}", accuracy.relative_error);
  const std::size_t padded_exponent = text.find("e-0");
  return padded_exponent == std::string::npos ? text : text.erase(padded_exponent + 2, 1);
}

GridRow timed_row(const TimedVariant& timed, const std::optional<TimedVariant>& baseline,
                  const CaseResult& result, CellMarks& marks) {
  std::string with_transfers;
  if (const auto gpu = fastest_on(Processor::gpu, result); baseline && gpu && moves_data(*gpu)) {
    const std::optional<SpeedRatio> ratio = speedups_of(timed, *baseline).with(result.params.host_memory);
    marks.mention_transfers();
    with_transfers = timed == *baseline ? "baseline" : marks.ratio(ratio);
  }
  const RateUnit unit = rate_unit_of(result.work);
  return {{timed.label(), time_cell(timed),
           result.work.frames ? format_number(1e9 * *result.work.frames / timed.time_ns()) + " frames/s"
                              : format_scaled(unit.per_second(result.work, timed.time_ns()), unit.name),
           marks.share(timed.timing->ceiling), baseline ? marks.speedup(timed, *baseline) : "",
           with_transfers, format_count(timed.timing->iterations), error_cell(*timed.timing)}};
}

/// The variant that is shown to be fastest, with any that tie with it.
std::vector<TimedVariant> winners_of(const CaseResult& result) {
  const std::vector<TimedVariant> order = fastest_first(result);
  if (order.size() < 2) return {};
  Lead lead = lead_among(order);
  lead.tied.push_back(lead.first);
  return lead.undecided.empty() ? lead.tied : std::vector<TimedVariant>();
}

/// The CPU's variants and then the GPU's, each from the slowest to the fastest.
Grid variants_grid(const CaseResult& result, const Machine& machine, CellMarks& marks) {
  std::vector<const VariantResult*> order;
  for (const VariantResult& variant : result.variants) {
    if (is_worth_a_row(variant, machine) && !is_also_ran(variant, result)) order.push_back(&variant);
  }
  std::ranges::stable_sort(order, {}, [&](const VariantResult* variant) {
    const std::optional<TimedVariant> timed = as_timed(*variant);
    return std::pair(variant->side, timed ? -timed->time_ns() : -std::numeric_limits<double>::infinity());
  });
  Grid grid{.header = {"variant", "time ±95%", "rate", "ceiling", "speedup",
                       transfers_header(result.params.host_memory), "iterations", "error"},
            .minor_columns = {"rate", "ceiling", "iterations", "error"}};
  const std::optional<TimedVariant> baseline = baseline_of(result);
  const std::vector<TimedVariant> winners = winners_of(result);
  for (const VariantResult* variant : order) {
    const std::optional<TimedVariant> timed = as_timed(*variant);
    grid.rows.push_back(timed ? timed_row(*timed, baseline, result, marks) : untimed_row(*variant));
    if (timed && variant->kernel) grid.rows.back().tone = Tone::strong;
    if (std::ranges::count(winners, variant, &TimedVariant::variant) > 0) grid.rows.back().tone = Tone::good;
  }
  drop_empty_columns(grid);
  if (grid.header.size() == 1) grid.header.clear();
  return grid;
}

/// Beside a user's kernel, the advice names the one rung that matters.
Document ladder_view(const CaseResult& result, CellMarks& marks) {
  const std::vector<TimedRung> rungs = timed_rungs(result);
  if (rungs.size() < 2 || !own_kernels(result).empty()) return {};
  Grid grid{.header = {"rung", "gain", "its idea, and why that helps"}, .left_columns = 3};
  for (std::size_t i = 0; i < rungs.size(); ++i) {
    const auto& [rung, timed] = rungs[i];
    grid.rows.push_back(
        {{std::string(rung->variant), i == 0 ? "" : marks.ratio(speed_over(timed, rungs[i - 1].timed))},
         Tone::plain,
         fmt::format("{}: {}", capitalised(std::string(rung->idea)), rung->why)});
  }
  return {grid, Paragraph{fmt::format("Each rung is a file in {}ladder, and the last is {}{}.", ladder_folder,
                                      ladder_folder, ladder.back().file),
                          Tone::faint}};
}

}  // namespace

Document case_tables(const CaseResult& result, const Machine& machine, CellMarks& marks) {
  Document document = ladder_view(result, marks);
  document.emplace_back(variants_grid(result, machine, marks));
  append(document, launch_view(result));
  append(document, job_view(result).tables);
  return document;
}

Document time_view(const CaseResult& result, const Machine& machine) {
  std::vector<std::string> sentences{time_sentence(result), stream_sentence(result),
                                     startup_note(result, machine)};
  std::erase(sentences, "");
  if (sentences.empty()) return {};
  return {Paragraph{fmt::format("{}", fmt::join(sentences, " ")), Tone::plain, "Time"}};
}

Document profile_view(const CaseResult& result, const Machine& machine) {
  std::vector<std::string> called;
  Grid others;
  for (const VariantResult& variant : result.variants) {
    if (variant.skip == Skip::profiled) {
      called.push_back(variant.label());
    } else if (is_worth_a_row(variant, machine)) {
      others.rows.push_back(untimed_row(variant));
    }
  }
  Document document{Heading{case_title(result)}};
  if (!called.empty()) {
    document.emplace_back(
        Paragraph{fmt::format("{} gave the right answer, in one call for the profiler.", listed(called)),
                  Tone::good, "Ready"});
  }
  if (!others.rows.empty()) document.emplace_back(others);
  return document;
}

}  // namespace photofinish
