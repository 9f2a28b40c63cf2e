#include "app/user/kernels/source_text.hpp"

#include <algorithm>
#include <cctype>

#include "app/support/cpp_lexer.hpp"
#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The last name of each parameter, from the bracket at `open`. None unless a body follows.
std::vector<std::string> names_from(const Tokens& tokens, std::size_t open) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (std::size_t i = open; i + 1 < tokens.size(); ++i) {
    const char mark = tokens[i][0];
    if (mark == '(' || mark == '<' || mark == '[') ++depth;
    if (mark == ')' || mark == '>' || mark == ']') --depth;
    if (depth == 0) return tokens[i + 1] == "{" ? names : std::vector<std::string>();
    if (depth == 1 && mark == ',') names.emplace_back();
    if (depth == 1 && is_in_word(mark)) names.back() = lower_case(tokens[i]);
  }
  return {};
}

/// Such as 16, (16) or 1 << 20, from token `at` on.
std::optional<int> number_at(const Tokens& tokens, std::size_t at) {
  const auto number = [&](std::size_t i) {
    return i < tokens.size() ? integer_literal(tokens[i]) : std::nullopt;
  };
  if (at < tokens.size() && tokens[at] == "(") ++at;
  const std::optional<int> shift = number(at + 3);
  if (number(at) == 1 && shift && *shift < 31 && tokens[at + 1] == "<") return 1 << *shift;
  return number(at);
}

}  // namespace

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for (const Lexeme& each : lex_cpp(text)) {
    if (each.kind != Lexeme::Kind::comment && each.kind != Lexeme::Kind::quoted)
      tokens.emplace_back(each.text);
  }
  return tokens;
}

std::optional<int> integer_literal(std::string token) {
  std::erase(token, '\'');
  return parse_number<int>(token.substr(0, token.find_first_of("uUlL")));
}

bool mentions(const Tokens& tokens, std::string_view name) {
  return std::ranges::find(tokens, name) != tokens.end();
}

std::vector<std::string> parameter_names(const Tokens& tokens, const std::string& function,
                                         std::size_t count) {
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i] != function || tokens[i + 1] != "(") continue;
    if (std::vector<std::string> names = names_from(tokens, i + 1); names.size() == count) return names;
  }
  return std::vector<std::string>(count);
}

std::vector<int> named_numbers(const Tokens& tokens) {
  std::vector<int> numbers;
  bool in_constant = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& token = tokens[i];
    if (token == "const" || token == "constexpr") in_constant = true;
    if (token == ";" || token == "{") in_constant = false;
    if (token != "define" && !(in_constant && token == "=")) continue;
    if (const auto number = number_at(tokens, i + (token == "=" ? 1 : 2))) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace photofinish::user
