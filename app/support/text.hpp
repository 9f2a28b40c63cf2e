// Taking text apart, fitting it to a terminal, and help with mistyped names.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace photofinish {

inline constexpr std::size_t terminal_columns = 100;

/// The text with each control character, and each byte that is not UTF-8, replaced. It can then neither break
/// a line, nor steer a terminal, nor spoil an XML file.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);

/// The parts between separators, without the spaces around them.
std::vector<std::string> split(std::string_view text, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> names);

/// "a.cu:41-43" for two lines of a file, and otherwise "here to there".
std::string from_to(const std::string& start, const std::string& stop);

/// With its first letter in upper case.
std::string capitalised(std::string text);

/// The lines, as they are. A last newline starts no further line.
std::vector<std::string> lines_of(std::string_view text);

/// Nothing unless the whole text is such a number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// A finite number, or one divided by another, as in 2/3.
std::optional<double> parse_fraction(std::string_view text);

/// The columns that UTF-8 text takes, at one for each character.
std::size_t display_width(std::string_view text);

/// At most `most` characters, with an ellipsis in place of the middle.
std::string shortened(std::string_view text, std::size_t most);

/// Breaks text at spaces, but not before a unit, into lines of at most `columns`. The first line starts with
/// `lead`, and the others are indented to match. Ends with a newline.
std::string wrap(std::string_view lead, std::string_view text, std::size_t columns = terminal_columns);

/// Throws a UsageError that suggests the nearest of `known`, unless `name` is one of them.
void require_known(std::string_view kind, std::string_view name, std::span<const std::string> known);

}  // namespace photofinish
