// A program's readings over the GPU's work, along one axis of time.
#include <fmt/format.h>

#include <algorithm>

#include "app/report/charts/canvas.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/charts/scales.hpp"
#include "app/report/findings/parts.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

class Timeline {
 public:
  Timeline(Canvas& canvas, Stretch window) : canvas_(canvas), window_(window) {}

  void add(std::string_view label, const std::vector<Stretch>& stretches, Colour colour) {
    constexpr double thinnest = 1.5;
    const double y = canvas_.top() + 18;
    canvas_.text({Canvas::margin, y - 4}, shortened(label, 55));
    canvas_.line({{x_of(window_[0]), y + 5}, {x_of(window_[1]), y + 5}}, Colour::rule);
    for (const auto& [start, end] : stretches)
      canvas_.box({x_of(start), y}, {std::max(x_of(end) - x_of(start), thinnest), 10}, colour);
    canvas_.skip_to(y + 12);
  }

  void add(const std::vector<Track>& tracks) {
    static const std::map<Part, Colour> colours{
        {Part::kernels, Colour::blue}, {Part::copies, Colour::green}, {Part::allocation, Colour::purple}};
    for (const Track& track : tracks)
      add(words_for(track.part), track.stretches_ns,
          colours.contains(track.part) ? colours.at(track.part) : Colour::grey);
  }

  void add_axis(double zero_ns, std::string_view title) {
    const double y = canvas_.top() + 8;
    canvas_.line({{x_of(window_[0]), y}, {x_of(window_[1]), y}}, Colour::ink);
    for (const double tick : linear_ticks(window_[1] - zero_ns)) {
      canvas_.line({{x_of(zero_ns + tick), y}, {x_of(zero_ns + tick), y + 4}}, Colour::ink);
      canvas_.text({x_of(zero_ns + tick), y + 18}, tick > 0 ? tick_label(format_time(tick)) : "0",
                   Anchor::middle, Lettering::note);
    }
    canvas_.text({Canvas::width / 2, y + 34}, title, Anchor::middle, Lettering::note);
    canvas_.skip_to(y + 40);
  }

 private:
  [[nodiscard]] double x_of(double ns) const {
    constexpr double length = Canvas::width - Canvas::margin - 30;
    return Canvas::margin + length * std::clamp((ns - window_[0]) / (window_[1] - window_[0]), 0.0, 1.0);
  }

  Canvas& canvas_;
  Stretch window_;
};

}  // namespace

Document timeline_chart(const ProgramCheck& check) {
  constexpr std::size_t most_shown = 20;
  if (!check.watched || check.run_ns < 1) return {};
  Canvas canvas("timeline", "The program's readings, and the GPU's work");
  Timeline timeline(canvas, {0, check.run_ns});
  for (const TimedInterval& interval :
       std::span(check.intervals).first(std::min(check.intervals.size(), most_shown)))
    timeline.add(interval_name(interval), interval.repeats_ns, Colour::orange);
  timeline.add(check.timeline);
  timeline.add_axis(0, "time since the program started");
  return {canvas.finish({})};
}

Document close_up_chart(const CheckFinding& finding) {
  if (!finding.close_up) return {};
  const auto& [reading, tracks] = *finding.close_up;
  Stretch window{reading[0], std::max(reading[1], reading[0] + 1000)};
  for (const Track& track : tracks) {
    for (const auto& [start, end] : track.stretches_ns)
      window = {std::min(window[0], start), std::max(window[1], end)};
  }
  Canvas canvas(finding.pitfall + " " + finding.where, finding.where + ", close up");
  Timeline timeline(canvas, window);
  timeline.add("the reading", {reading}, Colour::orange);
  timeline.add(tracks);
  timeline.add_axis(reading[0], "time since the reading's start");
  return {canvas.finish({})};
}

}  // namespace photofinish
