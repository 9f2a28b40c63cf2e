#include "app/check/source/cpp_tokens.hpp"

#include <algorithm>
#include <cctype>

namespace photofinish::check {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }
bool starts_name(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}
bool continues_name(char letter) { return starts_name(letter) || is_digit(letter); }

class Lexer {
 public:
  Lexer(std::string_view text, Source& source) : rest_(text), source_(source) {}

  Tokens run() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//") || rest_.starts_with("/*")) {
        comment();
      } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
        take(through("\n"));
      } else if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
        if (take(1) == "\n") in_directive_ = false;
      } else if (rest_[0] == '#' && !in_directive_) {
        directive();
      } else {
        token();
      }
    }
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] char at(std::size_t i) const { return i < rest_.size() ? rest_[i] : '\0'; }

  /// The length through `end`.
  [[nodiscard]] std::size_t through(std::string_view end, std::size_t from = 0) const {
    return std::min(rest_.find(end, from), rest_.size()) + end.size();
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
  }

  void comment() {
    const std::string_view text = take(rest_[1] == '/' ? through("\n") - 1 : through("*/", 2));
    const bool follows_code = !tokens_.code.empty() && tokens_.code.back().line == line_;
    const bool ends_line = rest_.find_first_not_of(" \t\r") >= rest_.find('\n');
    source_.add_comment(line_, !follows_code && ends_line, text);
  }

  void directive() {
    take(rest_.find_first_not_of(" \t", 1));
    if (rest_.starts_with("if") || rest_.starts_with("el")) tokens_.code.push_back({"#", line_});
    in_directive_ = true;
  }

  /// Zero if no literal comes next.
  [[nodiscard]] std::size_t literal_length() const {
    if (rest_.starts_with("R\"")) {
      const std::size_t open = through("(");
      return through(")" + std::string(rest_.substr(2, open - 3)) + "\"", open);
    }
    std::size_t i = 1;
    if (rest_[0] == '"' || rest_[0] == '\'') {
      while (i < rest_.size() && at(i) != rest_[0] && at(i) != '\n') i += at(i) == '\\' ? 2 : 1;
      return at(i) == '\n' ? i : i + 1;
    }
    if (!is_digit(rest_[0])) return 0;
    while (continues_name(at(i)) || at(i) == '.' || at(i) == '\'' ||
           (at(i) == '-' && (at(i - 1) == 'e' || at(i - 1) == 'E')))
      ++i;
    return i;
  }

  [[nodiscard]] std::size_t index_length() const {
    int open = 0;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      open += static_cast<int>(at(i) == '[') - static_cast<int>(at(i) == ']');
      if (open == 0) return i + 1;
    }
    return rest_.size();
  }

  std::string name() {
    if (rest_.starts_with("this->")) take(6);
    std::string text;
    for (;;) {
      if (continues_name(at(0)) || (at(0) == '.' && starts_name(at(1)))) {
        text += take(1);
      } else if (rest_.starts_with("->") && starts_name(at(2))) {
        take(2);
        text += '.';
      } else if (at(0) == '[') {
        text += take(index_length());
      } else {
        return text;
      }
    }
  }

  void token() {
    Token next{"0", line_};
    if (const std::size_t length = literal_length()) {
      take(length);
    } else if (starts_name(rest_[0])) {
      next.text = name();
    } else {
      const bool is_pair =
          rest_.starts_with("::") || rest_.starts_with("->") || rest_.starts_with("--") ||
          (at(1) == '=' && std::string_view("=!<>+-*/").find(at(0)) != std::string_view::npos);
      next.text = take(is_pair ? 2 : 1);
    }
    if (!in_directive_)
      tokens_.code.push_back(std::move(next));
    else if (next.is_name())
      tokens_.in_macros.push_back(next.text);
  }

  std::string_view rest_;
  Source& source_;
  Tokens tokens_;
  int line_ = 1;
  bool in_directive_ = false;
};

}  // namespace

bool Token::is_name() const { return !text.empty() && starts_name(text[0]); }

Tokens tokens_of(std::string_view text, Source& source) { return Lexer(text, source).run(); }

}  // namespace photofinish::check
