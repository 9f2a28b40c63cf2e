#include "app/support/cpp_lexer.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

namespace photofinish {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }
bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The length up to and including `end`, which may be more than there is.
std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  return std::min(text.find(end, from), text.size()) + end.size();
}

std::size_t quoted_length(std::string_view text) {
  if (text[0] == 'R') {
    const std::size_t open = length_through(text, "(", 2);
    return length_through(text, ")" + std::string(text.substr(2, open - 3)) + "\"", open);
  }
  std::size_t i = 1;
  while (i < text.size() && text[i] != text[0] && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return i < text.size() && text[i] == '\n' ? i : i + 1;
}

/// Such as 16u, 1'000 or 2.5e-3f.
std::size_t number_length(std::string_view text) {
  std::size_t i = 1;
  while (i < text.size() && (is_in_name(text[i]) || text[i] == '.' || text[i] == '\'' ||
                             (text[i] == '-' && (text[i - 1] == 'e' || text[i - 1] == 'E'))))
    ++i;
  return i;
}

std::pair<Lexeme::Kind, std::size_t> kind_and_length(std::string_view text) {
  using enum Lexeme::Kind;
  if (text.starts_with("//")) return {comment, text.find('\n')};
  if (text.starts_with("/*")) return {comment, length_through(text, "*/", 2)};
  if (text[0] == '"' || text[0] == '\'' || text.starts_with("R\"")) return {quoted, quoted_length(text)};
  if (is_digit(text[0])) return {number, number_length(text)};
  if (is_in_name(text[0])) return {name, std::ranges::find_if_not(text, is_in_name) - text.begin()};
  return {text[0] == '\n' ? end_of_directive : punctuation, 1};
}

}  // namespace

std::vector<Lexeme> lex_cpp(std::string_view text) {
  std::vector<Lexeme> lexemes;
  bool in_directive = false;
  for (int line = 1; !text.empty();) {
    const auto [kind, length] = kind_and_length(text);
    const bool joins_lines = text.starts_with("\\\n") || text.starts_with("\\\r\n");
    const std::string_view taken = text.substr(0, joins_lines ? text.find('\n') + 1 : length);
    const bool is_space = joins_lines || std::isspace(static_cast<unsigned char>(text[0])) != 0;
    if (!is_space || (in_directive && taken == "\n")) lexemes.push_back({kind, taken, line, in_directive});
    if (taken == "#" || taken == "\n") in_directive = taken == "#";
    line += static_cast<int>(std::ranges::count(taken, '\n'));
    text.remove_prefix(taken.size());
  }
  return lexemes;
}

}  // namespace photofinish
