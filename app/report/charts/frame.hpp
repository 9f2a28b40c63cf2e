// The axes of a plot whose vertical scale is logarithmic.
#pragma once

#include "app/report/charts/canvas.hpp"
#include "app/report/charts/scales.hpp"

namespace photofinish {

struct AxisTick {
  double x;
  std::string label;
};

class PlotFrame {
 public:
  /// Takes the canvas's free space from its top down, and is tall enough for `values`.
  PlotFrame(const Canvas& canvas, std::span<const double> values, double left_edge, double right_edge);

  void draw_y_axis(Canvas& canvas, std::string_view unit, std::string_view title) const;

  /// A label with no room beside its neighbour goes a line lower, or else is left out. The canvas's free
  /// space then begins under the axis.
  void draw_x_axis(Canvas& canvas, const std::vector<AxisTick>& ticks, std::string_view title) const;

  double left, right, top, bottom;
  LogScale y;
};

}  // namespace photofinish
