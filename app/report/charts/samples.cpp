// A strip for each variant, so that drift, throttling and outliers show.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "app/record/statistics.hpp"
#include "app/report/charts/canvas.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/findings/answer.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double strip_left = 138, strip_right = 378, strip_height = 24;

/// Each point is a moment, in rounds, and a value. A turn's samples are gathered into a few.
std::vector<Point> samples_of(const Timing& timing) {
  constexpr std::size_t most_in_a_turn = 5;
  std::vector<Point> points;
  for (const Turn& turn : timing.turns) {
    const std::span samples(turn.samples_ns);
    const std::size_t groups = std::min(samples.size(), most_in_a_turn);
    for (std::size_t i = 0; i < groups; ++i) {
      const std::span group =
          samples.first(samples.size() * (i + 1) / groups).subspan(samples.size() * i / groups);
      points.push_back({turn.round + (static_cast<double>(i) + 0.5) / static_cast<double>(groups),
                        median({group.begin(), group.end()})});
    }
  }
  return points;
}

std::vector<Point> lowest_clocks(const std::vector<Finisher>& order) {
  std::map<int, double> lowest;
  for (const Finisher& each : order) {
    for (const Turn& turn : each.timing->turns) {
      if (!turn.sm_clock_mhz) continue;
      double& clock = lowest.try_emplace(turn.round, *turn.sm_clock_mhz).first->second;
      clock = std::min(clock, *turn.sm_clock_mhz);
    }
  }
  std::vector<Point> points;
  points.reserve(lowest.size());
  for (const auto& [round, clock] : lowest) points.push_back({round + 0.5, clock});
  return points;
}

/// The strip reaches at least 5% either way, so that a steady series looks steady.
void strip(Canvas& canvas, double middle, const std::string& label, std::vector<Point> points, double centre,
           double rounds, int series) {
  double reach = 0.05;
  for (const Point point : points) reach = std::max(reach, std::abs(point.y / centre - 1));
  for (Point& point : points) {
    point = {strip_left + (strip_right - strip_left) * point.x / rounds,
             middle - (point.y / centre - 1) / reach * (strip_height / 2 - 2)};
  }
  canvas.text({strip_left - 6, middle + 4}, shortened(label, 20), Anchor::end);
  canvas.line({{strip_left, middle}, {strip_right, middle}}, "rule");
  canvas.line(points, stroke_of(series) + " thin");
  canvas.text({Canvas::width - Canvas::margin, middle + 4}, format_margin(reach), Anchor::end, "note");
}

}  // namespace

Document samples_chart(const CaseResult& result) {
  const std::vector<Finisher> order = finishers(result);
  if (order.empty()) return {};
  const double rounds = order.front().timing->turns.back().round + 1.0;
  Canvas canvas(case_name(result) + " samples", "Samples over time");
  canvas.text({Canvas::margin, 41}, "Each about its median; higher is slower. Right: the strip's range.",
              Anchor::start, "note");
  double middle = 64;
  for (const Finisher& each : order) {
    strip(canvas, middle, each.label(), samples_of(*each.timing), each.time_ns(), rounds,
          each.variant->side == Processor::gpu ? 0 : 1);
    middle += strip_height;
  }
  if (const std::vector<Point> clocks = lowest_clocks(order); !clocks.empty()) {
    const double first = std::max(clocks.front().y, 1.0);
    strip(canvas, middle, fmt::format("SM clock, {:.0f} MHz", first), clocks, first, rounds, 2);
    middle += strip_height;
  }
  canvas.text({strip_left, middle + 4}, "round 1", Anchor::start, "note");
  canvas.text({strip_right, middle + 4}, fmt::format("round {:.0f}", rounds), Anchor::end, "note");
  return {canvas.finish(middle + 14)};
}

}  // namespace photofinish
