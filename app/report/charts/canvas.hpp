// Drawing in SVG. Colours and fonts are classes of data/styles/chart.css, which follows the reader's theme.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/report/document.hpp"

namespace photofinish {

struct Point {
  double x;
  double y;
};

/// Places positive values between two coordinates, by their logarithms.
class LogScale {
 public:
  LogScale(std::span<const double> values, double start, double end);

  [[nodiscard]] double operator()(double value) const;
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double highest() const;

  /// Round values, no more than `most` of them.
  [[nodiscard]] std::vector<double> ticks(int most) const;

 private:
  double low_ = 0, high_ = 0;
  double start_, end_;
};

enum class Anchor : std::uint8_t { start, middle, end };

class Canvas {
 public:
  /// Narrow enough that its text can still be read when it fills a phone.
  static constexpr double width = 440;
  static constexpr double margin = 10;

  Canvas(std::string name, std::string_view title);

  void box(Point corner, Point size, std::string_view style);
  void line(const std::vector<Point>& points, std::string_view style);
  /// Each of the four shapes goes with one colour, so that neither has to be told apart alone.
  void marker(Point centre, int series);
  void text(Point at, std::string_view words, Anchor anchor = Anchor::start,
            std::string_view style = "label");

  /// One line under the title, of each series' marker and name. An empty name is left out.
  void legend(const std::vector<std::string>& names);

  [[nodiscard]] Chart finish(double height) const;

 private:
  std::string name_;
  std::string body_;
};

/// The class that gives a series its colour.
std::string fill_of(int series);
std::string stroke_of(int series);

/// A formatted quantity without the zeros that an axis does not need: "1.00 ms" becomes "1 ms".
std::string tick_label(std::string text);

}  // namespace photofinish
