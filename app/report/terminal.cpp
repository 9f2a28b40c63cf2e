#include "app/report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/report/answer.hpp"
#include "app/report/pitfalls_view.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string render_warnings(const std::vector<Warning>& warnings, std::string_view lead, Style style) {
  std::string text;
  for (const Warning& warning : warnings)
    text += style.paint(wrap(lead, warning.message + ". " + warning.fix), Tone::caution);
  return text;
}

std::string speedup_cell(const std::optional<Speedup>& speedup, const VariantResult& variant) {
  if (!speedup) return "";
  if (speedup->baseline == variant.label()) return "baseline";
  return speedup->tie ? "tie" : format_ratio(speedup->median);
}

std::string error_cell(const Accuracy& accuracy) {
  std::string text = accuracy.max_abs_error == 0 ? "exact" : fmt::format("{:.1e}", accuracy.relative_error);
  const std::size_t padded_exponent = text.find("e-0");
  return padded_exponent == std::string::npos ? text : text.erase(padded_exponent + 2, 1);
}

TableRow row_of(const VariantResult& variant, const Work& work) {
  if (!variant.timing) {
    return {{variant.label()},
            variant.status == Status::skipped ? Tone::faint : Tone::bad,
            fmt::format("{}: {}", name_of(variant.status), variant.reason)};
  }
  const Timing& timing = *variant.timing;
  const double per_second = 1e9 / timing.time_ns.median;

  return {{variant.label(),
           fmt::format("{} {:>5}", format_time(timing.time_ns.median),
                       format_margin(relative_margin(timing.time_ns))),
           work.flops > 0 ? format_scaled(work.flops * per_second, "FLOP/s")
                          : format_scaled(work.bytes * per_second, "B/s"),
           format_share(timing.ceiling.fraction), speedup_cell(timing.speedup, variant),
           speedup_cell(timing.end_to_end_speedup, variant), format_count(timing.iterations),
           error_cell(timing)}};
}

double time_or_never(const VariantResult* variant) {
  return variant->timing ? variant->timing->time_ns.median : std::numeric_limits<double>::infinity();
}

}  // namespace

std::string render_opening(const Record& record, Style style) {
  const Machine& machine = record.machine;
  std::string text = wrap("CPU  ", fmt::format("{}, {} thread{}, {}", machine.cpu.model, machine.cpu.threads,
                                               machine.cpu.threads == 1 ? "" : "s", machine.cpu.simd));
  if (const auto& gpu = machine.gpu) {
    text += wrap("GPU  ", fmt::format("{}, running {} code; its context took {} to start", gpu->name,
                                      gpu->code_path, format_time(gpu->context_ns)));
  } else {
    text += wrap("GPU  ", "skipped: " + machine.no_gpu_reason.value_or(""));
  }
  return text + render_warnings(record.warnings, "Warning: ", style);
}

std::string render_case(const CaseResult& result, const Machine& machine, Style style) {
  std::vector<const VariantResult*> order;
  for (const VariantResult& variant : result.variants) {
    if (variant.side == Processor::cpu || machine.gpu) order.push_back(&variant);
  }
  std::ranges::stable_sort(order, {}, [](const VariantResult* variant) {
    return std::pair(variant->side, -time_or_never(variant));
  });
  const auto fastest = std::ranges::min_element(order, {}, time_or_never);

  std::vector<TableRow> rows;
  const bool timed = fastest != order.end() && (*fastest)->timing;
  if (timed)
    rows.push_back(
        {{"variant", "time ±95%", "rate", "ceiling", "speedup", "+transfers", "iterations", "error"},
         Tone::faint});
  for (const VariantResult* variant : order) {
    rows.push_back(row_of(*variant, result.work));
    if (timed && variant == *fastest) rows.back().tone = Tone::good;
  }
  std::string text =
      "\n" + style.paint(wrap("", case_title(result)), Tone::strong) + render_table(rows, style);
  text += "\n" + wrap("  ", answer(result));
  for (const std::string& note : footnotes(result)) text += style.paint(wrap("  ", note), Tone::faint);
  return text + render_warnings(result.warnings, "  Warning: ", style);
}

std::string render_closing(const Record& record, Style style) {
  std::string summary = render_pitfall_summary(record.pitfalls, style);
  if (record.complete) return summary;
  return summary + "\n" +
         style.paint("Incomplete: the run ended early, and only what is above was finished.\n",
                     Tone::caution);
}

}  // namespace photofinish
