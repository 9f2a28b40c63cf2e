#include "app/report/charts/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/report/formats/formats.hpp"
#include "app/support/embedded.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

double logarithm(double value) { return value > 0 ? std::clamp(std::log10(value), -30.0, 30.0) : -30; }

}  // namespace

LogScale::LogScale(std::span<const double> values, double start, double end) : start_(start), end_(end) {
  if (!values.empty()) {
    low_ = logarithm(std::ranges::min(values));
    high_ = logarithm(std::ranges::max(values));
  }
  const double padding = std::max(0.04 * (high_ - low_), (0.8 - (high_ - low_)) / 2);
  low_ -= padding;
  high_ += padding;
}

double LogScale::operator()(double value) const {
  return start_ + (end_ - start_) * std::clamp((logarithm(value) - low_) / (high_ - low_), 0.0, 1.0);
}

double LogScale::lowest() const { return std::pow(10, low_); }
double LogScale::highest() const { return std::pow(10, high_); }

std::vector<double> LogScale::ticks(int most) const {
  const bool fine = 3 * (high_ - low_) < most;
  const int step = static_cast<int>(std::ceil((high_ - low_) / most));
  std::vector<double> values;
  for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
    for (const int factor : {1, 2, 5}) {
      const double value = factor * std::pow(10, power);
      if ((fine || (factor == 1 && power % step == 0)) && value >= lowest() && value <= highest())
        values.push_back(value);
    }
  }
  return values;
}

Canvas::Canvas(std::string name, std::string_view title) : name_(std::move(name)) {
  text({margin, 20}, shortened(title, 60), Anchor::start, "title");
}

void Canvas::box(Point corner, Point size, std::string_view style) {
  body_ += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", style,
                       std::min(corner.x, corner.x + size.x), corner.y, std::abs(size.x), size.y);
}

void Canvas::line(const std::vector<Point>& points, std::string_view style) {
  body_ += fmt::format(R"(<polyline class="{}" points=")", style);
  for (const Point point : points) body_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  body_ += "\"/>";
}

void Canvas::marker(Point centre, int series) {
  static constexpr std::array shapes{"m-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0", "m-3.5,-3.5h7v7h-7z",
                                     "m0,-5l4.5,8.5h-9z", "m0,-5l5,5l-5,5l-5,-5z"};
  body_ += fmt::format(R"(<path class="{}" d="M{:.1f},{:.1f}{}"/>)", fill_of(series), centre.x, centre.y,
                       shapes.at(series));
}

void Canvas::text(Point at, std::string_view words, Anchor anchor, std::string_view style) {
  static constexpr std::array anchors{"", R"( text-anchor="middle")", R"( text-anchor="end")"};
  body_ += fmt::format("<text class=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\"{}>{}</text>\n", style, at.x, at.y,
                       anchors.at(static_cast<std::size_t>(anchor)), xml_escaped(words));
}

void Canvas::legend(const std::vector<std::string>& names) {
  constexpr double letter_width = 6.4;
  double x = margin + 5;
  for (std::size_t series = 0; series < names.size(); ++series) {
    if (names[series].empty()) continue;
    marker({x, 37}, static_cast<int>(series));
    text({x + 9, 41}, names[series]);
    x += 28 + letter_width * static_cast<double>(display_width(names[series]));
  }
}

Chart Canvas::finish(double height) const {
  return {name_, fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" class="photofinish" role="img" )"
                             R"(viewBox="0 0 {0} {1:.0f}" width="{0}" height="{1:.0f}"><title>{2}</title>)"
                             "\n<style>{3}</style>\n"
                             R"(<rect class="paper" width="100%" height="100%" rx="6"/>)"
                             "\n{4}</svg>\n",
                             width, height, xml_escaped(name_), embedded_files().at("data/styles/chart.css"),
                             body_)};
}

std::string fill_of(int series) { return fmt::format("fill{}", series); }
std::string stroke_of(int series) { return fmt::format("line{}", series); }

std::string tick_label(std::string text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789.,"), text.size());
  if (text.find('.') >= end) return text;
  std::size_t kept = text.find_last_not_of('0', end - 1);
  if (text[kept] != '.') ++kept;
  return text.erase(kept, end - kept);
}

}  // namespace photofinish
