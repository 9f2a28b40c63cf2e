// The charts with two logarithmic axes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include "app/report/charts/canvas.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/findings/answer.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double left = 84, right = 424, top = 56, bottom = 270, height = 312;

/// Axes that hold the given points.
struct Plot {
  explicit Plot(const std::vector<Point>& points)
      : x(coordinates(points, &Point::x), left, right), y(coordinates(points, &Point::y), bottom, top) {}

  static std::vector<double> coordinates(const std::vector<Point>& points, double Point::* axis) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), axis);
    return values;
  }

  [[nodiscard]] Point place(Point point) const { return {x(point.x), y(point.y)}; }

  void draw_frame(Canvas& canvas, std::string_view y_unit, std::string_view x_title) const {
    for (const double tick : y.ticks(7)) {
      canvas.line({{left, y(tick)}, {right, y(tick)}}, "rule");
      canvas.text({left - 6, y(tick) + 4}, tick_label(format_quantity(tick, y_unit)), Anchor::end, "note");
    }
    canvas.line({{left, top}, {left, bottom}, {right, bottom}}, "axis");
    canvas.text({(left + right) / 2, bottom + 33}, x_title, Anchor::middle, "note");
  }

  void draw_tick(Canvas& canvas, double value, std::string_view label) const {
    canvas.line({{x(value), bottom}, {x(value), bottom + 4}}, "axis");
    canvas.text({std::min(x(value), right - 6), bottom + 17}, label, Anchor::middle, "note");
  }

  void draw_series(Canvas& canvas, std::vector<Point> points, int series) const {
    for (Point& point : points) point = place(point);
    canvas.line(points, stroke_of(series));
    for (const Point point : points) canvas.marker(point, series);
  }

  LogScale x, y;
};

int series_of(Processor side) { return side == Processor::gpu ? 0 : 1; }

double amount_of(const CaseResult& result) {
  return result.work.flops > 0 ? result.work.flops : result.work.bytes;
}

/// A rate that rises with x by `slope`, as far as `peak`.
struct Roof {
  double slope;
  double peak;
  int series;
};

std::optional<Roof> roof_of(Processor side, const Sweep& sweep, const Machine& machine,
                            double peak_flop_per_s) {
  double bytes_per_s = 0;
  for (const CaseResult* result : sweep) {
    const std::optional<Estimate>& copy_ns =
        side == Processor::cpu ? result->cpu_copy_ns : result->gpu_copy_ns;
    if (copy_ns) bytes_per_s = std::max(bytes_per_s, 1e9 * result->work.bytes / copy_ns->median);
  }
  std::optional<Peaks> peaks = machine.cpu.peaks;
  if (side == Processor::gpu) peaks = machine.gpu ? machine.gpu->peaks : std::nullopt;
  if (bytes_per_s == 0 || !peaks) return std::nullopt;
  if (peak_flop_per_s > 0) return Roof{bytes_per_s, peak_flop_per_s, series_of(side)};
  return Roof{1e9 / peaks->empty_call_ns.median, bytes_per_s, series_of(side)};
}

/// Of a single case, every variant; of a sweep, each side's fastest.
std::vector<Finisher> shown_in_roofline(const CaseResult& result, bool single) {
  if (single) return finishers(result);
  std::vector<Finisher> shown;
  for (const Processor side : {Processor::gpu, Processor::cpu}) {
    if (const auto fastest = fastest_on(side, result)) shown.push_back(*fastest);
  }
  return shown;
}

struct Dot {
  Point at;
  Finisher finisher;
};

/// One for each kind of arithmetic unit that a dot is held against.
std::vector<Roof> roofs_over(const std::vector<Dot>& dots, const Sweep& sweep, const Machine& machine) {
  std::map<std::pair<Processor, double>, std::optional<Roof>> found;
  for (const Dot& dot : dots) {
    const std::pair key(dot.finisher.variant->side, dot.finisher.timing->ceiling.peak_flop_per_s.value_or(0));
    if (!found.contains(key)) found[key] = roof_of(key.first, sweep, machine, key.second);
  }
  std::vector<Roof> roofs;
  for (const auto& [key, roof] : found) {
    if (roof) roofs.push_back(*roof);
  }
  return roofs;
}

/// The dots come from the top down. A name moves down until it is clear of the one before.
void name_dots(Canvas& canvas, const Plot& plot, const std::vector<Dot>& dots) {
  constexpr double line_height = 13;
  double y = top - line_height;
  for (std::size_t i = 0; i < dots.size(); ++i) {
    const Point at = plot.place(dots[i].at);
    y = std::min(std::max(y + line_height, at.y),
                 bottom - line_height * static_cast<double>(dots.size() - i) + 6);
    const double way = at.x > (left + right) / 2 ? -1 : 1;
    canvas.line({{at.x + way * 6, at.y}, {at.x + way * 18, y}}, "axis");
    canvas.text({at.x + way * 21, y + 4}, shortened(dots[i].finisher.label(), 20),
                way < 0 ? Anchor::end : Anchor::start, "label over");
  }
}

}  // namespace

Document sweep_chart(const Sweep& sweep) {
  std::array<std::vector<Point>, 3> lines;
  for (const CaseResult* result : sweep) {
    const std::optional<Duel> duel = duel_of(*result);
    if (const auto cpu = duel ? duel->cpu : fastest_on(Processor::cpu, *result)) {
      lines[1].push_back({amount_of(*result), cpu->time_ns()});
    }
    if (const auto gpu = fastest_on(Processor::gpu, *result)) {
      lines[0].push_back({amount_of(*result), gpu->time_ns()});
      lines[2].push_back({amount_of(*result), gpu->timing->end_to_end_ns.median});
    }
  }
  std::vector<Point> all;
  for (const std::vector<Point>& line : lines) all.insert(all.end(), line.begin(), line.end());
  if (sweep.size() < 2 || all.empty()) return {};

  const Plot plot(all);
  Canvas canvas(sweep.front()->workload + " sizes", sweep.front()->workload + ": time against size");
  canvas.legend({lines[0].empty() ? "" : "GPU kernel", lines[1].empty() ? "" : "CPU",
                 lines[2].empty() ? "" : "GPU with transfers"});
  plot.draw_frame(canvas, "ns", "size");
  double free_from = 0;
  for (const CaseResult* result : sweep) {
    const std::string label = short_size(result->params.size);
    const double x = plot.x(amount_of(*result));
    const double half_width = 3.3 * static_cast<double>(display_width(label)) + 2;
    if (x - half_width < free_from) continue;
    plot.draw_tick(canvas, amount_of(*result), label);
    free_from = x + half_width;
  }
  const auto mark = [&](Estimate Duel::* speedup, int series, const char* words, double y) {
    const CaseResult* from = break_even(sweep, speedup).from;
    if (from == nullptr) return;
    const double x = plot.x(amount_of(*from));
    const bool leftwards = x > (left + right) / 2;
    canvas.line({{x, top}, {x, bottom}}, stroke_of(series) + " thin dashed");
    canvas.text({x + (leftwards ? -5 : 5), y},
                fmt::format("{} from {}", words, short_size(from->params.size)),
                leftwards ? Anchor::end : Anchor::start, "label over");
  };
  for (int series = 0; series < 3; ++series) plot.draw_series(canvas, lines.at(series), series);
  mark(&Duel::kernel_speedup, 0, "kernel wins", top + 12);
  mark(&Duel::end_to_end_speedup, 2, "with transfers", top + 28);
  return {canvas.finish(height)};
}

Document roofline_chart(const Sweep& sweep, const Machine& machine) {
  const bool flops = sweep.front()->work.flops > 0;
  std::vector<Dot> dots;
  std::vector<Point> extent;
  for (const CaseResult* result : sweep) {
    for (const Finisher& each : shown_in_roofline(*result, sweep.size() == 1)) {
      const Work& work = result->work;
      dots.push_back(
          {{flops ? work.flops / work.bytes : work.bytes, 1e9 * amount_of(*result) / each.time_ns()}, each});
      extent.push_back(dots.back().at);
    }
  }
  const std::vector<Roof> roofs = roofs_over(dots, sweep, machine);
  if (roofs.empty()) return {};
  for (const Roof& roof : roofs) {
    const double ridge = roof.peak / roof.slope;
    extent.insert(extent.end(), {{ridge / 4, roof.peak / 4}, {2 * ridge, roof.peak}});
  }

  const Plot plot(extent);
  Canvas canvas((sweep.size() == 1 ? case_name(*sweep.front()) : sweep.front()->workload) + " roofline",
                flops ? "Roofline: memory, then arithmetic" : "Roofline: the cost of a call, then memory");
  std::vector<std::string> legend(2);
  plot.draw_frame(canvas, flops ? "FLOP/s" : "B/s", flops ? "FLOPs for each byte moved" : "bytes moved");
  for (const double tick : plot.x.ticks(6)) {
    plot.draw_tick(canvas, tick, tick_label(flops ? format_number(tick) : format_bytes(tick)));
  }
  for (const Roof& roof : roofs) {
    const double start = std::max(plot.x.lowest(), plot.y.lowest() / roof.slope);
    canvas.line({plot.place({start, start * roof.slope}), plot.place({roof.peak / roof.slope, roof.peak}),
                 plot.place({plot.x.highest(), roof.peak})},
                stroke_of(roof.series));
    legend.at(roof.series) = roof.series == 0 ? "GPU, under its ceiling" : "CPU, under its ceiling";
  }
  canvas.legend(legend);
  for (const Dot& dot : dots) canvas.marker(plot.place(dot.at), series_of(dot.finisher.variant->side));
  constexpr std::size_t most_names = 15;
  if (sweep.size() == 1 && dots.size() <= most_names) name_dots(canvas, plot, dots);
  return {canvas.finish(height)};
}

}  // namespace photofinish
