// The charts of speeds: bars from zero on a linear axis, so that the fastest has the longest.
#include <fmt/format.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/charts/palette.hpp"
#include "app/report/charts/scales.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/findings/climb.hpp"
#include "app/report/findings/costs.hpp"
#include "app/report/findings/notes.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

struct SpeedBar {
  std::string label;
  Estimate speed;
  Colour colour;
  std::string ratio;  ///< May be empty.
  bool has_interval = true;
};

SpeedBar rate_bar(std::string label, const Estimate& time_ns, const TimedVariant& timed, const Work& work) {
  return {.label = std::move(label),
          .speed = divide(rate_unit_of(work).per_second(work, 1), time_ns),
          .colour = colour_of(timed.variant->side),
          .has_interval = timed.rounds() >= fewest_for_interval};
}

std::string ratio_words(const std::optional<SpeedRatio>& ratio) {
  if (!ratio) return "";
  if (ratio->undecided()) return format_ratio(ratio->median) + "?";
  return ratio->difference == Difference::tie ? "tie" : format_ratio(ratio->median);
}

/// Each bar has its label and its figures on a line above it, where no bar can run into them.
void draw_bars(Canvas& canvas, const std::vector<SpeedBar>& bars, std::string_view unit,
               std::string_view axis_title) {
  constexpr double left = Canvas::margin;
  constexpr double right = Canvas::width - Canvas::margin;
  constexpr double row_height = 33;
  constexpr double bar_top = 18;
  constexpr double bar_height = 9;
  constexpr double ratio_width = 72;
  double highest = 0;
  for (const SpeedBar& bar : bars)
    highest = std::max(highest, bar.has_interval ? bar.speed.ci95[1] : bar.speed.median);
  const auto x = [&](double speed) { return left + (right - left) * speed / highest; };
  const bool ratios = std::ranges::any_of(bars, [](const SpeedBar& bar) { return !bar.ratio.empty(); });

  double y = canvas.top() + 4;
  for (const SpeedBar& bar : bars) {
    canvas.text({left, y + 14}, shortened(bar.label, 60));
    if (display_width(bar.label) > 35) y += 15;  // Its figures go on the next line.
    canvas.text({ratios ? right - ratio_width : right, y + 14}, format_quantity(bar.speed.median, unit),
                Anchor::end);
    if (!bar.ratio.empty()) canvas.text({right, y + 14}, bar.ratio, Anchor::end);
    canvas.box({left, y + bar_top}, {std::max(x(bar.speed.median) - left, 1.0), bar_height}, bar.colour);
    const double middle = y + bar_top + bar_height / 2;
    if (bar.has_interval)
      canvas.line({{x(bar.speed.ci95[0]), middle}, {x(bar.speed.ci95[1]), middle}}, Colour::ink);
    y += row_height;
  }
  y += 4;
  canvas.line({{left, y}, {right, y}}, Colour::ink);
  for (const double tick : linear_ticks(highest)) {
    const std::string label = tick == 0 ? "0" : tick_label(format_quantity(tick, unit));
    const double reach = Canvas::text_width(label) / 2 - Canvas::margin;
    canvas.line({{x(tick), y}, {x(tick), y + 4}}, Colour::ink);
    canvas.text({std::min(x(tick), right - reach), y + 17}, label, Anchor::middle, Lettering::note);
  }
  canvas.text({(left + right) / 2, y + 33}, axis_title, Anchor::middle, Lettering::note);
  canvas.skip_to(y + 38);
}

constexpr const char* rate_title = "rate (longer is faster)";

}  // namespace

Document speed_chart(const CaseResult& result) {
  const std::vector<TimedVariant> order = fastest_first(result);
  const std::optional<TimedVariant> baseline = baseline_of(result);
  if (order.size() < 2 || !baseline) return {};
  // A kernel can be a hundred times as fast as the bars that decide the question, so those have their own
  // axis.
  std::vector<SpeedBar> on_host;
  std::vector<SpeedBar> on_card;
  for (const TimedVariant& each : order) {
    SpeedBar& bar = (each.on_gpu() ? on_card : on_host)
                        .emplace_back(rate_bar(each.label(), each.timing->time_ns, each, result.work));
    bar.ratio = each == *baseline ? "baseline" : ratio_words(speed_over(each, *baseline));
  }
  const std::optional<TimedVariant> gpu = featured_gpu(result);
  const bool both = gpu && !on_host.empty();
  for (const HostMemory memory : {HostMemory::pinned, HostMemory::pageable}) {
    const std::optional<Estimate> time_ns =
        both && moves_data(*gpu) ? end_to_end_ns(*gpu, memory) : std::nullopt;
    if (!gpu || !time_ns || baseline->on_gpu()) continue;
    SpeedBar& bar = on_host.emplace_back(rate_bar(
        fmt::format("{}, from {} memory", gpu->label(), name_of(memory)), *time_ns, *gpu, result.work));
    bar.colour = colour_of(memory);
    bar.ratio = ratio_words(speedups_of(*gpu, *baseline).with(memory));
  }
  std::ranges::stable_sort(on_host, {}, [](const SpeedBar& bar) { return -bar.speed.median; });
  Canvas canvas(case_name(result) + " speedup", case_name(result) + ": rate and speedup");
  const char* const unit = rate_unit_of(result.work).name;
  if (both) canvas.caption("With the data on the host:");
  if (!on_host.empty()) draw_bars(canvas, on_host, unit, rate_title);
  if (both) canvas.caption("With the data on the card, on another scale:");
  if (!on_card.empty()) draw_bars(canvas, on_card, unit, rate_title);
  return {canvas.finish(input_notes(result))};
}

Document ladder_chart(const CaseResult& result) {
  const std::vector<TimedRung> rungs = timed_rungs(result);
  if (rungs.size() < 2) return {};
  std::vector<TimedVariant> kernels = own_kernels(result);
  std::ranges::reverse(kernels);
  std::vector<SpeedBar> bars;
  const auto add_kernels = [&](std::size_t climbed) {
    for (const TimedVariant& kernel : kernels) {
      if (rungs_climbed(kernel, rungs) != climbed) continue;
      bars.push_back(rate_bar(kernel.label(), kernel.timing->time_ns, kernel, result.work));
      bars.back().colour = Colour::ink;
    }
  };
  add_kernels(0);
  for (std::size_t i = 0; i < rungs.size(); ++i) {
    const auto& [rung, timed] = rungs[i];
    bars.push_back(rate_bar(fmt::format("{}. {}", rung - ladder.data() + 1, timed.label()),
                            timed.timing->time_ns, timed, result.work));
    if (i > 0) bars.back().ratio = ratio_words(speed_over(timed, rungs[i - 1].timed));
    add_kernels(i + 1);
  }
  Canvas canvas(case_name(result) + " ladder", case_name(result) + ": each rung's rate and gain");
  if (!kernels.empty()) canvas.legend({{colour_of(Processor::gpu), "the ladder"}, {Colour::ink, "yours"}});
  draw_bars(canvas, bars, rate_unit_of(result.work).name, rate_title);
  return {canvas.finish(input_notes(result))};
}

Document comparison_chart(const ComparedCase& compared) {
  // The reference's fastest variant stands for the case. The table has the others.
  const auto first = std::ranges::min_element(compared.times, {}, [](const ComparedTime& each) {
    return std::pair(each.speed.has_value(), each.timed.time_ns());
  });
  const auto end =
      std::find_if(first + 1, compared.times.end(), [](const ComparedTime& each) { return !each.speed; });
  const Work& work = compared.reference->work;
  std::vector<SpeedBar> bars;
  for (const ComparedTime& each : std::span(first, end)) {
    SpeedBar& bar = bars.emplace_back(rate_bar(each.run->name, each.timed.timing->time_ns, each.timed, work));
    if (const auto& ratio = each.over_baseline) bar.speed = {ratio->median, ratio->ci95};
    bar.ratio = each.speed ? ratio_words(each.speed) : "reference";
  }
  const std::string name = case_name(*compared.reference);
  Canvas canvas(name + " compared", fmt::format("{}: {}", name, first->timed.label()));
  if (first->over_baseline) {
    draw_bars(canvas, bars, "×",
              fmt::format("speed over {} (longer is faster)", shortened(first->baseline_name(), 30)));
  } else {
    draw_bars(canvas, bars, rate_unit_of(work).name, rate_title);
  }
  return {canvas.finish(input_notes(*compared.reference))};
}

}  // namespace photofinish
