#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "app/report/formats/formats.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

std::string escaped(std::string_view text) {
  const std::string plain = printable(text);
  const std::size_t after_digits = plain.find_first_not_of("0123456789 ");
  std::string result;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const std::string_view rest = std::string_view(plain).substr(i);
    const bool starts_list = i == after_digits && (rest.starts_with(". ") || rest.starts_with(") ") ||
                                                   rest.starts_with('-') || rest.starts_with("+ "));
    const bool makes_link = rest.starts_with("://") || (rest.starts_with('.') && result.ends_with("www"));
    if (starts_list || makes_link ||
        std::string_view("\\`*_[]<>|~&#$@").find(plain[i]) != std::string::npos) {
      result += '\\';
    }
    result += plain[i];
  }
  return result;
}

std::string url_escaped(std::string_view path) {
  std::string result;
  for (const unsigned char byte : path) {
    const bool safe = std::isalnum(byte) != 0 || byte == '/' || byte == '.' || byte == '-' || byte == '_';
    result += safe ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return result;
}

std::string table_row(const GridRow& row, std::size_t columns) {
  std::vector<std::string> cells;
  cells.reserve(columns);
  for (const std::string& cell : row.cells) {
    cells.push_back(row.tone == Tone::good && cells.empty() ? "**" + escaped(cell) + "**" : escaped(cell));
  }
  if (!row.link.empty() && !cells.empty())
    cells.front() = fmt::format("[{}](#{})", cells.front(), anchor_of(row.link));
  if (!row.remark.empty()) cells.push_back(escaped(row.remark));
  cells.resize(columns);
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

struct Markdown {
  std::span<const std::string> chart_paths;

  std::string operator()(const Heading& heading) const { return "## " + escaped(heading.text) + "\n"; }

  std::string operator()(const Paragraph& paragraph) const {
    const std::string label = paragraph.label.empty() ? "" : "**" + escaped(paragraph.label) + "** ";
    return label + escaped(paragraph.text) + "\n";
  }

  std::string operator()(const Grid& grid) const {
    std::size_t columns = grid.header.size();
    for (const GridRow& row : grid.rows) {
      columns = std::max(columns, row.cells.size() + (row.remark.empty() ? 0 : 1));
    }
    std::string text = table_row({grid.header}, columns) + "|";
    for (std::size_t i = 0; i < columns; ++i) text += i < grid.left_columns ? "---|" : "--:|";
    text += "\n";
    for (const GridRow& row : grid.rows) text += table_row(row, columns);
    return text;
  }

  std::string operator()(const Listing& listing) const {
    std::string text;
    const char* const mark = listing.tone == Tone::bad ? "- " : "+ ";
    const char* const no_mark = listing.marked.empty() ? "" : "  ";
    for (std::size_t i = 0; i < listing.lines.size(); ++i)
      text +=
          fmt::format("    {}{}\n", listing.marked.contains(i) ? mark : no_mark, printable(listing.lines[i]));
    return text;
  }

  std::string operator()(const Chart& chart) {
    if (chart_paths.empty()) return "";
    const std::string path = chart_paths.front();
    chart_paths = chart_paths.subspan(1);
    return fmt::format("![{}]({})\n", escaped(chart.name), url_escaped(path));
  }

  std::string operator()(const Picture& /*picture*/) const { return ""; }
};

}  // namespace

std::string to_markdown(std::string_view title, const Document& document,
                        const std::vector<std::string>& chart_paths) {
  std::string text = "# " + escaped(title) + "\n";
  Markdown markdown{chart_paths};
  for (const Element& element : document) {
    const std::string part = std::visit(markdown, element);
    if (!part.empty()) text += "\n" + part;
  }
  return text;
}

}  // namespace photofinish
