// A strip for each variant, so that drift, throttling and outliers show.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "app/record/statistics.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/charts/palette.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/findings/notes.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double strip_left = 150, strip_right = 378, strip_height = 24;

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

std::vector<Point> lowest_clocks(const std::vector<TimedVariant>& order) {
  std::map<int, double> lowest;
  for (const TimedVariant& each : order) {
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
void strip(Canvas& canvas, const std::string& label, std::vector<Point> points, double centre, double rounds,
           Colour colour) {
  const double middle = canvas.top() + strip_height / 2;
  double reach = 0.05;
  for (const Point point : points) reach = std::max(reach, std::abs(point.y / centre - 1));
  for (Point& point : points) {
    point = {strip_left + (strip_right - strip_left) * point.x / rounds,
             middle - (point.y / centre - 1) / reach * (strip_height / 2 - 2)};
  }
  canvas.text({strip_left - 6, middle + 4}, shortened(label, 20), Anchor::end);
  canvas.line({{strip_left, middle}, {strip_right, middle}}, Colour::rule);
  canvas.line(points, colour);
  canvas.text({Canvas::width - Canvas::margin, middle + 4}, format_margin(reach), Anchor::end,
              Lettering::note);
  canvas.skip_to(middle + strip_height / 2);
}

}  // namespace

Document samples_chart(const CaseResult& result) {
  const std::vector<TimedVariant> order = fastest_first(result);
  if (order.empty() || order.front().rounds() < 2) return {};
  const double rounds = order.front().timing->turns.back().round + 1.0;
  Canvas canvas(case_name(result) + " samples", case_name(result) + ": samples over time");
  for (const TimedVariant& each : order)
    strip(canvas, each.label(), samples_of(*each.timing), each.time_ns(), rounds,
          colour_of(each.variant->side));
  if (const std::vector<Point> clocks = lowest_clocks(order); !clocks.empty()) {
    const double first = std::max(clocks.front().y, 1.0);
    strip(canvas, fmt::format("SM clock, {:.0f} MHz", first), clocks, first, rounds, Colour::grey);
  }
  const double y = canvas.top() + 2;
  canvas.line({{strip_left, y}, {strip_right, y}}, Colour::ink);
  canvas.text({strip_left, y + 14}, "1", Anchor::start, Lettering::note);
  canvas.text({(strip_left + strip_right) / 2, y + 14}, "round", Anchor::middle, Lettering::note);
  canvas.text({strip_right, y + 14}, fmt::format("{:.0f}", rounds), Anchor::end, Lettering::note);
  canvas.skip_to(y + 20);
  canvas.caption(
      "Each line is a variant's time about its median; higher is slower. On the right is the strip's range.");
  return {canvas.finish(input_notes(result))};
}

}  // namespace photofinish
