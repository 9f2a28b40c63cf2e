// Reads a grid of weights as people type it, or as a spreadsheet saves it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include "app/support/text.hpp"
#include "app/workloads/image/taps.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

/// Beyond this, float's own rounding could move a result by more than one level.
constexpr double max_total_weight = 1024;

struct Line {
  std::size_t number;
  std::vector<float> weights;

  [[noreturn]] void refuse(std::string_view why) const {
    throw UsageError(fmt::format("line {}: {}", number, why));
  }
};

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<std::string> cells_of(const std::string& text, const Line& line) {
  const bool commas = text.find(',') != std::string::npos;
  const bool semicolons = text.find(';') != std::string::npos;
  if (!commas && !semicolons) return words_of(text);
  std::vector<std::string> cells;
  std::size_t empty = 0;  // At the end of a line, these are only a trailing separator.
  for (const std::string& cell : split(text, semicolons ? ";" : ",")) {
    const std::vector<std::string> words = words_of(cell);
    if (words.size() > 1 || cell.find(',') != std::string::npos) {
      line.refuse("it mixes separators, so it is ambiguous; use one kind, and a point for decimals");
    }
    if (!words.empty() && empty > 0) line.refuse("a weight is missing between separators; write 0 for none");
    empty += words.empty() ? 1 : 0;
    cells.insert(cells.end(), words.begin(), words.end());
  }
  return cells;
}

float weight_of(std::string_view cell, const Line& line) {
  std::string_view bare = cell;
  if (bare.size() > 2 && bare.starts_with('"') && bare.ends_with('"')) bare = bare.substr(1, bare.size() - 2);
  if (bare.starts_with('+') && !bare.starts_with("+-")) bare.remove_prefix(1);
  constexpr std::string_view typeset_minus = "−";  // As in weights copied from a page.
  const std::optional<double> value =
      parse_fraction(bare.starts_with(typeset_minus) ? fmt::format("-{}", bare.substr(typeset_minus.size()))
                                                     : std::string(bare));
  if (!value) {
    line.refuse(fmt::format("'{}' is not a number; write weights as -1, 0.25 or 1/9, and comments after #",
                            cell.substr(0, 40)));
  }
  if (std::abs(*value) > max_total_weight) {
    line.refuse(
        fmt::format("{:g} is over the limit of {}; scale the weights down", *value, max_total_weight));
  }
  return static_cast<float>(*value) + 0.0F;  // The addition turns -0 into 0, for the hash.
}

/// Whether the text from a # on is what a spreadsheet saves for a cell that has no value: #REF!, #NAME?, #N/A
/// and their translations, which have no small letters, or ### for a column that is too narrow.
bool is_error_cell(std::string_view before, std::string_view rest) {
  constexpr std::string_view separators = ",;\t";
  const std::string_view word = rest.substr(0, rest.find_first_of(",;\t \""));
  if (word.size() < 3 ||
      std::ranges::any_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; }))
    return false;
  if (word.find_first_not_of('#') == std::string_view::npos) {
    if (word == rest) return !before.empty() && separators.find(before.back()) != std::string_view::npos;
    return separators.find(rest[word.size()]) != std::string_view::npos;
  }
  const bool has_digits = word.find_first_of("0123456789") != std::string_view::npos;
  return word.ends_with('!') || word.ends_with('?') ||
         (word.find('/') != std::string_view::npos && !has_digits) || word == "#NV" ||
         word == "#GETTING_DATA";
}

std::string without_comment(std::string_view content, const Line& line) {
  const std::string_view before = content.substr(0, content.find('#'));
  const std::string_view rest = content.substr(before.size());
  if (is_error_cell(before, rest)) {
    line.refuse(
        fmt::format("'{}' is a spreadsheet's error, not a weight; mend that cell, or put a space after "
                    "the # of a comment",
                    shortened(rest.substr(0, rest.find_first_of(",;\t \"")), 40)));
  }
  return std::string(before);
}

std::vector<Line> rows_of(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (text.find('\0') != std::string::npos) throw UsageError("it is UTF-16, or not text; save it as UTF-8");
  std::vector<Line> rows;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view content = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(content.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    Line line{number};
    for (const std::string& cell : cells_of(without_comment(content, line), line)) {
      line.weights.push_back(weight_of(cell, line));
    }
    if (!line.weights.empty()) rows.push_back(line);
  }
  return rows;
}

void require_side(std::size_t count, std::string_view what, const Line& line) {
  if (count > max_convolve_window) {
    line.refuse(
        fmt::format("{} {}, and the limit is {}; use a smaller filter", count, what, max_convolve_window));
  }
  if (count % 2 == 0)
    line.refuse(fmt::format("{} {}, so there is no centre; use an odd number", count, what));
}

}  // namespace

ConvolveTaps parse_taps(std::string_view text) {
  const std::vector<Line> rows = rows_of(text);
  if (rows.empty()) throw UsageError("it holds no weights; write a row of them on each line");
  const std::size_t columns = rows[0].weights.size();
  for (const Line& row : rows) {
    if (row.weights.size() != columns) {
      row.refuse(fmt::format("{} weights, where line {} has {}; give every row as many", row.weights.size(),
                             rows[0].number, columns));
    }
  }
  require_side(columns, "weights", rows[0]);
  require_side(rows.size(), "rows up to here", rows.back());

  const std::size_t window = std::max(columns, rows.size());
  ConvolveTaps taps{static_cast<int>(window)};
  double total = 0;
  for (std::size_t y = 0; y < rows.size(); ++y) {
    std::ranges::copy(rows[y].weights, &taps.weight[y + (window - rows.size()) / 2][(window - columns) / 2]);
    for (const float weight : rows[y].weights) total += std::abs(weight);
    if (total > max_total_weight) {
      rows[y].refuse(
          fmt::format("the weights' magnitudes add up to over {}; scale them down", max_total_weight));
    }
  }
  return taps;
}

}  // namespace photofinish
