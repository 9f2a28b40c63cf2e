// Drawing in SVG. Colours and fonts are plain attributes, so that a chart looks the same on a slide as in a
// browser, where data/styles/chart.css adds a dark theme.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "app/report/document.hpp"

namespace photofinish {

struct Point {
  double x;
  double y;
};

/// From blue on they are for data: Okabe and Ito's, which readers with any common colour blindness can tell
/// apart. Each has a marker of its own shape as well.
enum class Colour : std::uint8_t { paper, ink, faint, rule, blue, orange, sky, green, purple, red, grey };

enum class Stroke : std::uint8_t { thin, thick, dashed };
enum class Anchor : std::uint8_t { start, middle, end };
enum class Lettering : std::uint8_t { label, note, title };

struct LegendEntry {
  Colour colour;
  std::string name;
};

class Canvas {
 public:
  /// Narrow enough that its text can still be read when it fills a phone.
  static constexpr double width = 440;
  static constexpr double margin = 10;

  /// No less than the text takes in a wide font, since the reader's is not known.
  static double text_width(std::string_view words);

  Canvas(std::string name, std::string_view title);

  /// Where the free space begins. Titles, legends and captions are stacked from the top down.
  [[nodiscard]] double top() const { return top_; }
  void skip_to(double y) { top_ = y; }
  void legend(const std::vector<LegendEntry>& entries);
  void caption(std::string_view words);

  void box(Point corner, Point size, Colour colour);
  void line(const std::vector<Point>& points, Colour colour, Stroke stroke = Stroke::thin);
  void marker(Point centre, Colour colour);
  void text(Point at, std::string_view words, Anchor anchor = Anchor::start,
            Lettering lettering = Lettering::label);
  /// The title of a vertical axis, along the left edge.
  void upright_text(double middle, std::string_view words);

  /// Ends it with these captions.
  [[nodiscard]] Chart finish(const std::vector<std::string>& captions);

 private:
  std::string name_;
  std::string body_;
  double top_ = 6;
};

}  // namespace photofinish
