// The charts that are rows of bars.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "app/record/names.hpp"
#include "app/report/charts/canvas.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/findings/answer.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double first_bar_y = 54;

struct RatioBar {
  std::string label;  ///< Empty for one that belongs to the bar above.
  Estimate ratio;
  int series;
};

/// Bars grow from a ratio of one, so that a loss points left.
Chart ratio_chart(Canvas canvas, const std::vector<RatioBar>& bars) {
  constexpr double left = 138;
  constexpr double right = 378;
  constexpr double bar_height = 13;
  constexpr double gap = 6;
  std::vector<double> values{1};
  double bottom = first_bar_y;
  for (const RatioBar& bar : bars) {
    values.insert(values.end(), bar.ratio.ci95.begin(), bar.ratio.ci95.end());
    bottom += bar_height + (bar.label.empty() ? 1 : gap);
  }
  const LogScale scale(values, left, right);
  for (const double tick : scale.ticks(5)) {
    canvas.line({{scale(tick), first_bar_y}, {scale(tick), bottom + gap}}, "rule");
    canvas.text({scale(tick), bottom + 20}, tick_label(format_ratio(tick)), Anchor::middle, "note");
  }
  double y = first_bar_y;
  for (const RatioBar& bar : bars) {
    y += bar.label.empty() ? 1 : gap;
    const double middle = y + bar_height / 2;
    const double low = scale(bar.ratio.ci95[0]);
    const double high = scale(bar.ratio.ci95[1]);
    canvas.text({left - 6, middle + 4}, shortened(bar.label, 20), Anchor::end);
    canvas.box({scale(1), y}, {scale(bar.ratio.median) - scale(1), bar_height}, fill_of(bar.series));
    canvas.line({{low, middle - 3},
                 {low, middle + 3},
                 {low, middle},
                 {high, middle},
                 {high, middle - 3},
                 {high, middle + 3}},
                "axis");
    canvas.text({Canvas::width - Canvas::margin, middle + 4}, format_ratio(bar.ratio.median), Anchor::end);
    y += bar_height;
  }
  canvas.line({{scale(1), first_bar_y}, {scale(1), bottom + gap}}, "axis");
  return canvas.finish(bottom + 30);
}

/// The parts, in the order of the series, stretched over the whole width.
void split_bar(Canvas& canvas, double y, const std::string& label, const std::vector<double>& parts_ns) {
  const double total_ns = std::reduce(parts_ns.begin(), parts_ns.end());
  canvas.text({Canvas::margin, y + 12}, label);
  canvas.text({Canvas::width - Canvas::margin, y + 12}, format_time(total_ns), Anchor::end);
  double x = Canvas::margin;
  for (const int series : {3, 1, 0, 2}) {
    const double share = parts_ns.at(series) / total_ns;
    const double width = share * (Canvas::width - 2 * Canvas::margin);
    canvas.box({x, y + 18}, {width, 16}, fill_of(series) + " part");
    if (share > 0.11)
      canvas.text({x + width / 2, y + 47}, format_time(parts_ns.at(series)), Anchor::middle, "note");
    x += width;
  }
}

}  // namespace

Document speedup_chart(const CaseResult& result) {
  const std::optional<Finisher> subject = challenger(result);
  if (!subject || !subject->timing->speedup) return {};
  std::vector<RatioBar> bars;
  std::vector<std::string> legend(3);
  for (const Finisher& each : finishers(result)) {
    const Timing& timing = *each.timing;
    if (!timing.speedup) continue;
    const bool gpu = each.variant->side == Processor::gpu;
    bars.push_back({each.label(), *timing.speedup, gpu ? 0 : 1});
    legend[gpu ? 0 : 1] = gpu ? "GPU kernel" : "CPU";
    if (!gpu || !timing.end_to_end_speedup) continue;
    bars.push_back({"", *timing.end_to_end_speedup, 2});
    legend[2] = "GPU with transfers";
  }
  Canvas canvas(case_name(result) + " speedup",
                fmt::format("{}: speedup over {}", case_name(result), subject->timing->speedup->baseline));
  canvas.legend(legend);
  return {ratio_chart(std::move(canvas), bars)};
}

Document split_chart(const CaseResult& result, const Machine& machine) {
  const std::optional<Finisher> gpu = fastest_on(Processor::gpu, result);
  const TransferTimes* asked = transfers_of(result, result.params.host_memory);
  if (!gpu || asked == nullptr) return {};
  Canvas canvas(case_name(result) + " split", "Where the time goes: " + gpu->label());
  canvas.legend({"kernel", "upload", "download", "start-up"});
  constexpr double row_height = 56;
  double y = first_bar_y;
  for (const TransferTimes& times : result.transfers) {
    split_bar(canvas, y, fmt::format("Each call, from {} memory", name_of(times.host_memory)),
              {gpu->time_ns(), times.upload_ns.median, times.download_ns.median, 0});
    y += row_height;
  }
  split_bar(canvas, y, "A program's first call",
            {gpu->time_ns(), asked->upload_ns.median, asked->download_ns.median, startup_ns(*gpu, machine)});
  return {canvas.finish(y + row_height + 4)};
}

Document comparison_chart(const ComparedCase& compared) {
  // The reference's fastest variant stands for the case. The table has the others.
  const ComparedTime& best = *std::ranges::min_element(compared.times, {}, [](const ComparedTime& each) {
    return std::pair(each.speed.has_value(), each.time_ns.median);
  });
  std::vector<RatioBar> bars;
  for (const ComparedTime& each : compared.times) {
    if (each.variant->label() != best.variant->label()) continue;
    bars.push_back({each.run->name, each.speed.value_or(Estimate{1, {1, 1}}), 0});
  }
  const std::string name = case_name(*compared.reference);
  Canvas canvas(name + " compared", fmt::format("{}: {}", name, best.variant->label()));
  canvas.legend({"speed over " + best.run->name});
  return {ratio_chart(std::move(canvas), bars)};
}

}  // namespace photofinish
