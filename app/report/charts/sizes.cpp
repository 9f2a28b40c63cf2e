// A sweep's times against its sizes.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/record/names.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/charts/frame.hpp"
#include "app/report/charts/palette.hpp"
#include "app/report/findings/notes.hpp"

namespace photofinish {
namespace {

struct SizeCurve {
  LegendEntry entry;
  std::map<std::size_t, double> times_ns;  ///< By the size's place in the sweep.
};

/// At each size, the fastest of one side's libraries, or of its other variants.
SizeCurve variant_curve(const Sweep& sweep, Processor side, bool library) {
  SizeCurve curve{{library ? library_colour(side) : colour_of(side)}};
  std::set<std::string> labels;
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    for (const TimedVariant& each : fastest_first(*sweep[i])) {
      if (each.variant->side != side || each.variant->library != library) continue;
      if (curve.times_ns.try_emplace(i, each.time_ns()).second) labels.insert(each.label());
    }
  }
  const char* const processor = side == Processor::gpu ? "GPU" : "CPU";
  curve.entry.name = labels.size() == 1 ? *labels.begin()
                                        : fmt::format("best {} {}", processor, library ? "library" : "code");
  return curve;
}

SizeCurve transfer_curve(const Sweep& sweep, HostMemory memory) {
  SizeCurve curve{{colour_of(memory), fmt::format("GPU with {} transfers", name_of(memory))}};
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    const std::optional<TimedVariant> gpu = featured_gpu(*sweep[i]);
    if (const auto time_ns = gpu ? end_to_end_ns(*gpu, memory) : std::nullopt)
      curve.times_ns[i] = time_ns->median;
  }
  return curve;
}

std::vector<SizeCurve> curves_of(const Sweep& sweep) {
  std::vector<SizeCurve> curves;
  for (const Processor side : {Processor::gpu, Processor::cpu}) {
    for (const bool library : {false, true}) curves.push_back(variant_curve(sweep, side, library));
  }
  // Transfers matter only against a CPU. Among GPU variants alone, they would crowd out the comparison.
  if (break_even(sweep, std::nullopt).compared() > 0) {
    for (const HostMemory memory : {HostMemory::pinned, HostMemory::pageable})
      curves.push_back(transfer_curve(sweep, memory));
  }
  std::erase_if(curves, [](const SizeCurve& curve) { return curve.times_ns.empty(); });
  return curves;
}

/// The sizes are evenly spaced, since shapes have no one measure.
double place_of_size(std::size_t index, const Sweep& sweep, const PlotFrame& frame) {
  return frame.left +
         (frame.right - frame.left) * (static_cast<double>(index) + 0.5) / static_cast<double>(sweep.size());
}

/// A dashed line at each break-even size, explained under the axis.
void mark_break_evens(Canvas& canvas, const Sweep& sweep, const PlotFrame& frame) {
  std::map<const CaseResult*, int> marks;
  for (const auto transfers : {std::optional<HostMemory>(), {HostMemory::pinned}, {HostMemory::pageable}}) {
    const BreakEven found = break_even(sweep, transfers);
    if (found.from == nullptr) continue;
    const Colour colour = transfers ? colour_of(*transfers) : colour_of(Processor::gpu);
    const auto index = static_cast<std::size_t>(std::ranges::find(sweep, found.from) - sweep.begin());
    const double x = place_of_size(index, sweep, frame) + 3 * marks[found.from]++;
    canvas.line({{x, frame.top}, {x, frame.bottom}}, colour, Stroke::dashed);
    const double y = canvas.top();
    canvas.line({{Canvas::margin, y + 8}, {Canvas::margin + 18, y + 8}}, colour, Stroke::dashed);
    canvas.text(
        {Canvas::margin + 24, y + 12},
        fmt::format("{} wins from {}",
                    transfers ? fmt::format("with {} transfers, the GPU", name_of(*transfers)) : "the kernel",
                    size_of(found.from, sweep)),
        Anchor::start, Lettering::note);
    canvas.skip_to(y + 15);
  }
}

}  // namespace

Document sweep_chart(const Sweep& sweep) {
  const std::vector<SizeCurve> curves = curves_of(sweep);
  if (sweep.size() < 2 || curves.empty()) return {};
  std::vector<LegendEntry> legend;
  std::vector<double> times_ns;
  for (const SizeCurve& curve : curves) {
    legend.push_back(curve.entry);
    for (const auto& [index, time_ns] : curve.times_ns) times_ns.push_back(time_ns);
  }
  Canvas canvas(sweep.front()->workload + " sizes", sweep.front()->workload + ": time against size");
  canvas.legend(legend);
  const PlotFrame frame(canvas, times_ns, 74, Canvas::width - Canvas::margin);
  frame.draw_y_axis(canvas, "ns", "time of a call (lower is faster)");
  std::vector<AxisTick> ticks(sweep.size());
  for (std::size_t i = 0; i < sweep.size(); ++i)
    ticks[i] = {place_of_size(i, sweep, frame), size_of(sweep[i], sweep)};
  frame.draw_x_axis(canvas, ticks, "size");
  mark_break_evens(canvas, sweep, frame);
  for (const SizeCurve& curve : curves) {
    std::vector<Point> points;
    points.reserve(curve.times_ns.size());
    for (const auto& [index, time_ns] : curve.times_ns) points.push_back({ticks[index].x, frame.y(time_ns)});
    canvas.line(points, curve.entry.colour, Stroke::thick);
    for (const Point point : points) canvas.marker(point, curve.entry.colour);
  }
  return {canvas.finish(input_notes(*sweep.back()))};
}

}  // namespace photofinish
