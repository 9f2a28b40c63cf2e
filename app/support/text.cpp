#include "app/support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cmath>
#include <cwchar>
#include <numeric>
#include <sstream>
#include <utility>
#include <vector>

#include "app/support/units.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

std::size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector<std::size_t> row(known.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == known[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string printable(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  std::string result;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t letter = 0;
    const std::size_t length = std::mbrtowc(&letter, text.data(), text.size(), &state);
    const bool valid = length > 0 && length <= 4;
    const bool turns_text = (letter >= 0x2028 && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
    const bool shown =
        letter >= 0x20 && (letter < 0x7f || letter >= 0xa0) && letter < 0x10fffe && (letter | 1) != 0xffff;
    result += valid && shown && !turns_text ? text.substr(0, length) : "?";
    text.remove_prefix(valid ? length : 1);
  }
  uselocale(before);
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(text, result.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return result;
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    std::string_view part = text.substr(start, end - start);
    part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
    parts.emplace_back(part.substr(0, part.find_last_not_of(' ') + 1));
    start = end + separator.size();
  }
  return parts;
}

std::string listed(std::span<const std::string> names) {
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

std::string from_to(const std::string& start, const std::string& stop) {
  const std::size_t line = start.rfind(':') + 1;
  if (start == stop) return start;
  const bool same_file =
      line > 0 && stop.starts_with(start.substr(0, line)) && parse_number<int>(stop.substr(line));
  return same_file ? start + "-" + stop.substr(line) : start + " to " + stop;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::optional<double> parse_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto top = parse_number<double>(text.substr(0, slash));
  const auto bottom = slash == std::string_view::npos ? 1.0 : parse_number<double>(text.substr(slash + 1));
  if (!top || !bottom || *bottom == 0 || !std::isfinite(*bottom) || !std::isfinite(*top / *bottom))
    return std::nullopt;
  return *top / *bottom;
}

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

std::string shortened(std::string_view text, std::size_t most) {
  std::string plain = printable(text);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if ((plain[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= most) return plain;
  return plain.substr(0, starts[(most - 1) / 2]) + "…" + plain.substr(starts[starts.size() - most / 2]);
}

std::string wrap(std::string_view lead, std::string_view text, std::size_t columns) {
  const std::size_t indent = display_width(lead);
  std::string result(lead);
  std::size_t used = indent;
  while (!text.empty()) {
    std::size_t end = std::min(text.find(' '), text.size());
    if (unit_length(text.substr(end)) > 0) end = text.find(' ', end + 1);
    const std::string word = printable(text.substr(0, end));
    text.remove_prefix(std::min(end, text.size() - 1) + 1);
    if (used > indent) {
      const bool fits = used + 1 + display_width(word) <= columns;
      result += fits ? " " : "\n" + std::string(indent, ' ');
      used = fits ? used + 1 : indent;
    }
    result += word;
    used += display_width(word);
  }
  return result + '\n';
}

void require_known(std::string_view kind, std::string_view name, std::span<const std::string> known) {
  if (std::ranges::find(known, name) != known.end()) return;
  const auto distance = [&](const std::string& candidate) { return edit_distance(name, candidate); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  const bool close =
      nearest != known.end() && distance(*nearest) <= std::max(name.size(), nearest->size()) / 2;
  throw UsageError(close
                       ? fmt::format("unknown {} '{}'; did you mean '{}'?", kind, name, *nearest)
                       : fmt::format("unknown {} '{}'; choose from {}", kind, name, fmt::join(known, ", ")));
}

}  // namespace photofinish
