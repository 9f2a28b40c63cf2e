#include "app/report/charts/frame.hpp"

#include <algorithm>
#include <array>

#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {

PlotFrame::PlotFrame(const Canvas& canvas, std::span<const double> values, double left_edge,
                     double right_edge)
    : left(left_edge), right(right_edge), top(canvas.top() + 12), bottom(top + 215), y(values, bottom, top) {}

void PlotFrame::draw_y_axis(Canvas& canvas, std::string_view unit, std::string_view title) const {
  for (const double tick : y.ticks(7)) {
    canvas.line({{left, y(tick)}, {right, y(tick)}}, Colour::rule);
    canvas.text({left - 6, y(tick) + 4}, tick_label(format_quantity(tick, unit)), Anchor::end,
                Lettering::note);
  }
  canvas.line({{left, top}, {left, bottom}}, Colour::ink);
  canvas.upright_text((top + bottom) / 2, title);
}

void PlotFrame::draw_x_axis(Canvas& canvas, const std::vector<AxisTick>& ticks,
                            std::string_view title) const {
  constexpr double line_height = 14;
  canvas.line({{left, bottom}, {right, bottom}}, Colour::ink);
  std::array<double, 3> free_from{};  // For each line.
  double lowest = bottom;
  for (const AxisTick& tick : ticks) {
    const std::string label = shortened(tick.label, 24);
    const double reach = Canvas::text_width(label) / 2 + 2;
    const double middle = std::clamp(tick.x, reach, Canvas::width - reach);
    auto* const line = std::ranges::find_if(free_from, [&](double x) { return x <= middle - reach; });
    canvas.line({{tick.x, bottom}, {tick.x, bottom + 4}}, Colour::ink);
    if (line == free_from.end()) continue;
    *line = middle + reach;
    const double baseline = bottom + 18 + line_height * static_cast<double>(line - free_from.begin());
    canvas.text({middle, baseline}, label, Anchor::middle, Lettering::note);
    lowest = std::max(lowest, baseline);
  }
  canvas.text({(left + right) / 2, lowest + 16}, title, Anchor::middle, Lettering::note);
  canvas.skip_to(lowest + 22);
}

}  // namespace photofinish
