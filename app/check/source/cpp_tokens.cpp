#include "app/check/source/cpp_tokens.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "app/check/words.hpp"
#include "app/support/cpp_lexer.hpp"

namespace photofinish::check {
namespace {

using Lexemes = std::span<const Lexeme>;

std::string_view take(Lexemes& rest, std::size_t count = 1) {
  const std::string_view taken(rest[0].text.begin(), rest[count - 1].text.end());
  rest = rest.subspan(count);
  return taken;
}

/// The text of the first `count`, with any space between them.
std::string_view peek(Lexemes rest, std::size_t count) {
  return rest.size() < count ? "" : take(rest, count);
}

std::string_view take_index(Lexemes& rest) {
  std::size_t count = 0;
  for (int open = 0; count < rest.size() && (count == 0 || open > 0); ++count)
    open += static_cast<int>(rest[count].text == "[") - static_cast<int>(rest[count].text == "]");
  return take(rest, count);
}

/// With its members and indices. A member of `this` is a plain name, and `->` is a dot.
std::string take_name(Lexemes& rest) {
  std::string_view last = take(rest);
  std::string name(last);
  while (!rest.empty() && rest[0].text.begin() == last.end()) {
    const std::size_t member = peek(rest, 2) == "->" ? 2 : 1;
    if (rest[0].text == "[") {
      name += last = take_index(rest);
    } else if ((member == 2 || rest[0].text == ".") && member < rest.size() &&
               rest[member].kind == Lexeme::Kind::name) {
      take(rest, member);
      name += '.';
      if (name == "this.") name.clear();
      name += last = take(rest);
    } else {
      break;
    }
  }
  return name;
}

std::string take_token(Lexemes& rest) {
  if (rest[0].kind == Lexeme::Kind::name) return take_name(rest);
  if (rest[0].kind != Lexeme::Kind::punctuation) {
    take(rest);
    return "0";
  }
  const bool is_pair =
      is_any(peek(rest, 2), {"::", "->", "--", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/="});
  return std::string(take(rest, is_pair ? 2 : 1));
}

}  // namespace

bool Token::is_name() const {
  return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

Tokens tokens_of(std::string_view text, Source& source) {
  const std::vector<Lexeme> lexemes = lex_cpp(text);
  Tokens tokens;
  for (Lexemes rest = lexemes; !rest.empty();) {
    const Lexeme& first = rest[0];
    if (first.kind == Lexeme::Kind::comment) {
      const int line = first.line + static_cast<int>(std::ranges::count(take(rest), '\n'));
      const bool follows_code = !tokens.code.empty() && tokens.code.back().line == line;
      const bool ends_line = rest.empty() || rest[0].line > line || rest[0].text == "\n";
      source.add_comment(line, !follows_code && ends_line, first.text);
      continue;
    }
    Token token{take_token(rest), first.line};
    if (first.in_directive) {
      if (token.is_name()) tokens.in_macros.push_back(token.text);
    } else if (token != "#" || peek(rest, 1).starts_with("if") || peek(rest, 1).starts_with("el")) {
      tokens.code.push_back(std::move(token));
    }
  }
  return tokens;
}

}  // namespace photofinish::check
