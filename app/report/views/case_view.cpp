// One case: its table, its answer, where the time goes and what to do next.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "app/report/findings/advice.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string speedup_cell(const std::optional<Speedup>& speedup, const VariantResult& variant) {
  if (!speedup) return "";
  return speedup->baseline == variant.label() ? "baseline" : ratio_cell(*speedup);
}

std::string error_cell(const Accuracy& accuracy) {
  std::string text = accuracy.max_abs_error == 0 ? "exact" : fmt::format("{:.1e}", accuracy.relative_error);
  const std::size_t padded_exponent = text.find("e-0");
  return padded_exponent == std::string::npos ? text : text.erase(padded_exponent + 2, 1);
}

GridRow row_of(const VariantResult& variant, const Work& work) {
  if (!variant.timing) return untimed_row({variant.label()}, variant);
  const Timing& timing = *variant.timing;
  const double per_second = 1e9 / timing.time_ns.median;
  return {{variant.label(), time_cell(timing.time_ns),
           work.flops > 0 ? format_scaled(work.flops * per_second, "FLOP/s")
                          : format_scaled(work.bytes * per_second, "B/s"),
           format_share(timing.ceiling.fraction), speedup_cell(timing.speedup, variant),
           speedup_cell(timing.end_to_end_speedup, variant), format_count(timing.iterations),
           error_cell(timing)}};
}

double time_or_never(const VariantResult* variant) {
  return variant->timing ? variant->timing->time_ns.median : std::numeric_limits<double>::infinity();
}

Grid race_grid(const CaseResult& result, const Machine& machine) {
  std::vector<const VariantResult*> order;
  for (const VariantResult& variant : result.variants) {
    if (variant.side == Processor::cpu || machine.gpu || variant.kernel) order.push_back(&variant);
  }
  std::ranges::stable_sort(order, {}, [](const VariantResult* variant) {
    return std::pair(variant->side, -time_or_never(variant));
  });
  const std::vector<Finisher> timed = finishers(result);
  Grid grid;
  if (!timed.empty()) {
    grid.header = {"variant", "time ±95%", "rate", "ceiling", "speedup", "+transfers", "iterations", "error"};
  }
  for (const VariantResult* variant : order) {
    grid.rows.push_back(row_of(*variant, result.work));
    if (!timed.empty() && variant == timed.front().variant) grid.rows.back().tone = Tone::good;
  }
  return grid;
}

Document time_split(const CaseResult& result, const Machine& machine) {
  const std::optional<Finisher> gpu = fastest_on(Processor::gpu, result);
  const TransferTimes* transfers = transfers_of(result, result.params.host_memory);
  if (!gpu || transfers == nullptr) return {};
  std::string text =
      fmt::format("{}: upload {}, kernel {}, download {}, after a start-up of {}", gpu->label(),
                  format_time(transfers->upload_ns.median), format_time(gpu->time_ns()),
                  format_time(transfers->download_ns.median), format_time(startup_ns(*gpu, machine)));
  const std::optional<Duel> duel = duel_of(result);
  if (const auto calls = duel ? payback_calls(*duel, machine) : std::nullopt) {
    text += fmt::format(", which is paid back after {}", format_calls(*calls));
  }
  return {Paragraph{text + "." + stream_sentence(result), Tone::plain, "Time"}};
}

Paragraph advice_paragraph(const Advice& advice, const std::string& whom = "") {
  std::string text = fmt::format("{}{}: {}.", whom, advice.step, advice.evidence);
  text.front() = static_cast<char>(std::toupper(text.front()));
  return {text, Tone::plain, "Next"};
}

/// A user's kernel is what its author asks about, wherever it finished.
Document next_steps(const CaseResult& result, const Machine& machine) {
  Document document;
  const std::optional<Advice> overall = advise(result, machine);
  if (overall) document.emplace_back(advice_paragraph(*overall));
  std::set<std::string> advised;
  for (const Finisher& each : finishers(result)) {
    if (!each.variant->kernel || !advised.insert(each.variant->name).second) continue;
    const Advice advice = advise_on_kernel(each, result, machine);
    if (!overall || advice.evidence != overall->evidence)
      document.emplace_back(advice_paragraph(advice, "for your kernel, "));
  }
  return document;
}

}  // namespace

Document case_view(const CaseResult& result, const Machine& machine) {
  Document document{Heading{case_title(result)}, race_grid(result, machine)};
  append(document, launch_view(result));
  document.emplace_back(Paragraph{answer(result)});
  append(document, time_split(result, machine));
  append(document, next_steps(result, machine));
  for (const std::string& note : footnotes(result)) document.emplace_back(Paragraph{note, Tone::faint});
  for (const Warning& warning : result.warnings) document.emplace_back(warning_paragraph(warning));
  return document;
}

}  // namespace photofinish
