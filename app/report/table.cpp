#include "app/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/support/text.hpp"

namespace photofinish {

std::string Style::paint(std::string_view text, Tone tone) const {
  if (!colour || tone == Tone::plain) return std::string(text);
  static constexpr std::array codes{"0", "1", "2", "1;32", "33", "31"};
  const bool ends_line = text.ends_with('\n');
  if (ends_line) text.remove_suffix(1);
  return fmt::format("\x1b[{}m{}\x1b[0m{}", codes.at(static_cast<std::size_t>(tone)), text,
                     ends_line ? "\n" : "");
}

std::string render_table(const std::vector<TableRow>& rows, Style style, std::size_t left_columns) {
  std::vector<std::size_t> widths;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.cells.size()));
    for (std::size_t i = 0; i < row.cells.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row.cells[i]));
  }
  std::string text;
  for (const TableRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string cell = printable(row.cells[i]);
      const std::string padding(widths[i] - display_width(row.cells[i]), ' ');
      line += fmt::format("  {}{}", i < left_columns ? cell : padding, i < left_columns ? padding : cell);
    }
    if (row.remark.empty()) line.erase(line.find_last_not_of(' ') + 1);
    text += style.paint(row.remark.empty() ? line + "\n" : wrap(line + "  ", row.remark), row.tone);
  }
  return text;
}

}  // namespace photofinish
