// Tables and emphasis for a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace photofinish {

enum class Tone : std::uint8_t { plain, strong, faint, good, caution, bad };

struct Style {
  bool colour = false;

  [[nodiscard]] std::string paint(std::string_view text, Tone tone) const;
};

struct TableRow {
  std::vector<std::string> cells;
  Tone tone = Tone::plain;
  std::string remark;  ///< Follows the cells, in place of those that are missing, and wraps.
};

/// The first `left_columns` are aligned to the left, the others to the right.
std::string render_table(const std::vector<TableRow>& rows, Style style, std::size_t left_columns = 1);

}  // namespace photofinish
