// Finds the statements of C++, as far as that can be done without its headers.
#include <algorithm>
#include <span>

#include "app/check/source/cpp_tokens.hpp"
#include "app/check/words.hpp"
#include "app/support/text.hpp"

namespace photofinish::check {
namespace {

using Kind = Statement::Kind;
using TokenList = std::span<const Token>;

int nesting_of(const Token& token) {
  return static_cast<int>(token == "(" || token == "{") - static_cast<int>(token == ")" || token == "}");
}

/// One past the bracket that closes the one at `open`.
std::size_t past_brackets(TokenList tokens, std::size_t open) {
  int nesting = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    nesting += nesting_of(tokens[i]);
    if (nesting <= 0) return i + 1;
  }
  return tokens.size();
}

std::string text_at(TokenList tokens, std::size_t i) { return i < tokens.size() ? tokens[i].text : ""; }

/// From `from`, in steps of `step`, to the end of that side of a subtraction.
Names operand(TokenList tokens, std::size_t from, int step) {
  Names found;
  for (std::size_t i = from; i < tokens.size() && !is_any(tokens[i].text, {",", "-", "="}); i += step) {
    if (step > 0 && tokens[i] == "+") break;
    if (tokens[i].is_name()) found.push_back(tokens[i].text);
  }
  return found;
}

std::vector<Difference> differences_in(TokenList tokens) {
  std::vector<Token> plain(tokens.begin(), tokens.end());
  std::erase_if(plain, [](const Token& token) { return token == "&"; });
  std::vector<Difference> found;
  for (std::size_t i = 1; i + 1 < plain.size(); ++i) {
    if (plain[i] == "-" || plain[i] == "-=")
      found.push_back({operand(plain, i - 1, -1), operand(plain, i + 1, 1)});
    if (plain[i] == "," && text_at(plain, i - 2) == "(" && plain[i - 1].is_name() && plain[i + 1].is_name()) {
      found.push_back({{plain[i - 1].text}, {plain[i + 1].text}});
      found.push_back({{plain[i + 1].text}, {plain[i - 1].text}});
    }
  }
  return found;
}

/// Some timers return through a pointer. Treats the call as an assignment to its target.
bool assign_output(Statement& statement, TokenList tokens) {
  const auto call = std::ranges::find_if(tokens, [](const Token& token) {
    return is_any(token.text, {"clock_gettime", "SYS_clock_gettime", "gettimeofday", "timespec_get",
                               "cudaEventElapsedTime", "cuEventElapsedTime"});
  });
  if (call == tokens.end()) return false;
  const auto address = std::find_if(call, tokens.end(), [](const Token& token) { return token == "&"; });
  const auto output = std::find_if(address, tokens.end(), [](const Token& token) { return token.is_name(); });
  statement.kind = output != tokens.end() ? Kind::assigns : Kind::branches;
  if (output != tokens.end()) statement.targets = {output->text};
  statement.calls = {call->text};
  statement.reads.clear();
  statement.differences.clear();
  return true;
}

/// The places of the variables that it declares, as in `double a = 0, b;`.
std::vector<std::size_t> declared_in(TokenList tokens) {
  std::vector<std::size_t> places;
  for (std::size_t i = 1; i < tokens.size(); i = past_brackets(tokens, i)) {
    if (places.empty() && tokens[i].text.ends_with('=')) break;
    const bool has_type =
        places.empty() ? tokens[i - 1].is_name() || tokens[i - 1] == ">" : tokens[i - 1] == ",";
    if (has_type && tokens[i].is_name() && is_any(text_at(tokens, i + 1), {"=", ",", "(", "{", ""}))
      places.push_back(i);
  }
  return places;
}

/// Sets the kind and the targets of a statement that is no head of a block.
void find_targets(Statement& statement, TokenList tokens) {
  const std::vector<std::size_t> declared = declared_in(tokens);
  for (std::size_t i = 0; i < tokens.size(); i = past_brackets(tokens, i)) {
    const std::string& name = tokens[i].text;
    const std::string next = text_at(tokens, i + 1);
    const bool constructs = std::ranges::count(declared, i) > 0 && is_any(next, {"(", "{"});
    const bool collects = name.ends_with(".push_back") || name.ends_with(".emplace_back");
    if (!tokens[i].is_name() || !(constructs || collects || is_any(next, {"=", "+=", "-=", "*=", "/="})))
      continue;
    statement.kind = next == "+=" ? Kind::adds : Kind::assigns;
    if (collects) statement.kind = Kind::collects;
    Names& reads = statement.reads;
    if (statement.targets.empty()) reads.erase(reads.begin(), std::ranges::find(reads, name));  // Its type.
    if (const auto own = std::ranges::find(reads, name);
        own != reads.end() && !is_any(next, {"-=", "*=", "/="}))
      reads.erase(own);
    if (constructs) std::erase(statement.calls, name);
    statement.targets.push_back(collects ? name.substr(0, name.rfind('.')) : name);
    // What is written through a pointer may be read by anyone.
    if (i == 1 && tokens[0] == "*") statement.targets.back().insert(0, "*");
  }
}

/// The function of a statement such as `space::object.function(...)`.
std::string bare_call(TokenList tokens) {
  std::size_t i = 0;
  while (text_at(tokens, i + 1) == "::") i += 2;
  const std::string name = text_at(tokens, i);
  const bool is_bare = text_at(tokens, i + 1) == "(" && past_brackets(tokens, i + 1) == tokens.size();
  return is_bare ? name.substr(name.rfind('.') + 1) : "";
}

Statement statement_of(TokenList tokens, Kind kind) {
  Statement statement{kind, tokens.front().line, tokens.back().line};
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is_name()) continue;
    statement.reads.push_back(tokens[i].text);
    if (text_at(tokens, i + 1) == "(")
      statement.calls.push_back(tokens[i].text.substr(tokens[i].text.rfind('.') + 1));
  }
  statement.differences = differences_in(tokens);
  if (kind != Kind::other || assign_output(statement, tokens)) return statement;
  if (tokens.front() == "return") {
    statement.kind = Kind::returns;
  } else if (is_any(tokens.front().text, {"break", "continue", "goto"})) {
    statement.kind = Kind::jumps;
  } else {
    find_targets(statement, tokens);
    if (statement.kind == Kind::other) statement.discards = bare_call(tokens);
  }
  return statement;
}

class CppParser {
 public:
  CppParser(TokenList tokens, Source& source) : tokens_(tokens), source_(source) {}

  void run() {
    for (; next_ < tokens_.size(); ++next_) block({0, 0});
  }

 private:
  struct Place {
    int function;
    int depth;
  };

  static constexpr int deepest = 200;  // Keeps a strange file from using up the stack.

  [[nodiscard]] bool is_next(std::string_view text) const { return text_at(tokens_, next_) == text; }

  void add(TokenList tokens, Kind kind, Place place, std::size_t index) {
    Statement statement = statement_of(tokens, kind);
    statement.function = place.function;
    statement.depth = place.depth;
    if (kind == Kind::other && place.function != 0 &&
        !is_any(tokens.front().text, {"static", "extern", "return"})) {
      for (const std::size_t i : declared_in(tokens)) source_.locals.emplace(place.function, tokens[i].text);
    }
    source_.statements.insert(source_.statements.begin() + static_cast<std::ptrdiff_t>(index),
                              std::move(statement));
  }

  /// Takes the tokens up to `end` as one statement.
  void add_until(std::size_t end, Kind kind, Place place) {
    add(tokens_.subspan(next_, end - next_), kind, place, source_.statements.size());
    next_ = end;
  }

  /// Up to its closing brace.
  void block(Place place) {
    while (next_ < tokens_.size() && !is_next("}")) statement(place);
  }

  void body(Place place) {
    if (place.depth > deepest || next_ >= tokens_.size()) return;
    if (!is_next("{")) return statement(place);
    ++next_;
    block(place);
    ++next_;
  }

  void statement(Place place) {
    const std::string& first = tokens_[next_].text;
    const Place inside{place.function, place.depth + 1};
    if (first == ";") {
      ++next_;
    } else if (first == "#" || text_at(tokens_, next_ + 1) == ":") {
      add_until(next_ + (first == "#" ? 1 : 2), Kind::jumps, place);
    } else if (first == "case") {
      add_until(std::min(next_ + 3, tokens_.size()), Kind::jumps, place);
    } else if (is_any(first, {"if", "switch", "catch", "for", "while"})) {
      const std::size_t open = next_ + (text_at(tokens_, next_ + 1) == "constexpr" ? 2 : 1);
      add_until(past_brackets(tokens_, open), is_any(first, {"for", "while"}) ? Kind::loops : Kind::branches,
                place);
      body(inside);
    } else if (is_any(first, {"else", "try", "do"})) {
      add_until(next_ + 1, first == "do" ? Kind::loops : Kind::branches, place);
      body(inside);
    } else if (first == "{" && place.depth < deepest) {
      body(inside);
    } else if (first != "}") {
      expression(place);
    }
  }

  /// As in `duration took{stop - start}`, and unlike the body of a function.
  [[nodiscard]] bool opens_initializer() const {
    const TokenList inside = tokens_.subspan(next_, past_brackets(tokens_, next_) - next_);
    const std::string& before = tokens_[next_ - 1].text;
    if (before == ")" || (inside.size() == 2 && is_any(before, {"}", "const", "override"}))) return false;
    return std::ranges::count(inside, ";", &Token::text) == 0;
  }

  /// Up to a semicolon, or through the body of a definition. A lambda's statements follow the enclosing one.
  void expression(Place place) {
    const std::size_t index = source_.statements.size();
    std::vector<Token> own{tokens_[next_++]};
    bool defines = false;
    while (next_ < tokens_.size() && !is_next(";") && !is_next("}") && !defines) {
      if (!is_next("{") || place.depth >= deepest || opens_initializer()) {
        for (const std::size_t end = is_next("{") ? past_brackets(tokens_, next_) : next_ + 1; next_ < end;)
          own.push_back(tokens_[next_++]);
        continue;
      }
      const auto has = [&](std::string_view text) { return std::ranges::count(own, text, &Token::text) > 0; };
      const bool is_lambda = has("[");
      defines = !is_lambda;
      // Inside a function, anything else is a macro that stands for a loop or a test.
      body({is_lambda || (place.function == 0 && has("(")) ? ++functions_ : place.function, place.depth + 1});
    }
    add(own, defines ? Kind::branches : Kind::other, place, index);
  }

  TokenList tokens_;
  Source& source_;
  std::size_t next_ = 0;
  int functions_ = 0;
};

}  // namespace

Source parse_cpp(std::string_view text) {
  Source source{lines_of(text)};
  Tokens tokens = tokens_of(text, source);
  CppParser(tokens.code, source).run();
  source.statements.push_back({.function = -1, .reads = std::move(tokens.in_macros)});
  return source;
}

}  // namespace photofinish::check
