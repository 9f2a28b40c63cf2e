#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/report/formats/formats.hpp"
#include "app/support/embedded.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

std::string class_of(Tone tone) {
  static constexpr std::array names{"", "strong", "faint", "good", "caution", "bad"};
  return tone == Tone::plain ? "" : fmt::format(R"( class="{}")", names.at(static_cast<std::size_t>(tone)));
}

std::string table_row(const GridRow& row, const char* tag, std::size_t left_columns, std::size_t columns) {
  std::string text = fmt::format("<tr{}>", class_of(row.tone));
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    text += fmt::format("<{0}{1}>{2}</{0}>", tag, i < left_columns ? "" : R"( class="number")",
                        xml_escaped(row.cells[i]));
  }
  if (!row.remark.empty() || row.cells.size() < columns) {
    text += fmt::format(R"(<td class="remark" colspan="{}">{}</td>)",
                        std::max(columns, row.cells.size() + 1) - row.cells.size(), xml_escaped(row.remark));
  }
  return text + "</tr>\n";
}

struct Html {
  std::string operator()(const Heading& heading) const {
    return fmt::format("</section>\n<section>\n<h2>{}</h2>\n", xml_escaped(heading.text));
  }

  std::string operator()(const Paragraph& paragraph) const {
    const std::string label = paragraph.label.empty() ? "" : "<b>" + xml_escaped(paragraph.label) + "</b> ";
    return fmt::format("<p{}>{}{}</p>\n", class_of(paragraph.tone), label, xml_escaped(paragraph.text));
  }

  std::string operator()(const Grid& grid) const {
    std::string text = R"(<div class="grid"><table>)";
    if (!grid.header.empty())
      text += "<thead>" + table_row({grid.header}, "th", grid.left_columns, 0) + "</thead>";
    for (const GridRow& row : grid.rows) text += table_row(row, "td", grid.left_columns, grid.header.size());
    return text + "</table></div>\n";
  }

  std::string operator()(const Listing& listing) const {
    std::string text = "<pre>";
    for (const std::string& line : listing.lines) text += xml_escaped(line) + "\n";
    return text + "</pre>\n";
  }

  std::string operator()(const Chart& chart) const {
    return R"(<figure class="chart">)" + chart.svg + "</figure>\n";
  }

  std::string operator()(const Picture& picture) const {
    return fmt::format(R"(<figure class="picture"><img alt="{0}" src="data:image/jpeg;base64,{1}">)"
                       "<figcaption>{0}</figcaption></figure>\n",
                       xml_escaped(picture.caption), xml_escaped(picture.jpeg_base64));
  }
};

}  // namespace

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return result;
}

std::string to_html(std::string_view title, const Document& document) {
  std::string text = fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<section class="opening">
<h1>{0}</h1>
)",
                                 xml_escaped(title), embedded_files().at("data/styles/page.css"));
  for (const Element& element : document) text += std::visit(Html(), element);
  return text + "</section>\n</body>\n</html>\n";
}

}  // namespace photofinish
