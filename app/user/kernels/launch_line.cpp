#include "app/user/kernels/launch_line.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <span>

namespace photofinish::user {
namespace {

using TokenSpan = std::span<const std::string>;

bool is_name(const std::string& token) {
  return std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_';
}
bool opens(const std::string& token) { return token == "(" || token == "{" || token == "["; }
bool closes(const std::string& token) { return token == ")" || token == "}" || token == "]"; }

bool starts_with(TokenSpan phrase, std::initializer_list<std::string_view> tokens) {
  return phrase.size() >= tokens.size() && std::ranges::equal(phrase.first(tokens.size()), tokens);
}

/// The items between commas, up to whatever ends their list.
std::vector<TokenSpan> items_of(TokenSpan rest) {
  std::vector<TokenSpan> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const std::string& token = rest[i];
    depth += static_cast<int>(opens(token)) - static_cast<int>(closes(token));
    const bool ends = depth < 0 || token == ";" || token == end_of_directive ||
                      starts_with(rest.subspan(i), {">", ">", ">"});
    if (!ends && (depth > 0 || token != ",")) continue;
    items.push_back(rest.subspan(start, i - start));
    start = i + 1;
    if (ends) break;
  }
  return items;
}

/// Works out constant expressions, with each name as it was last defined before it is used.
class ConstantEvaluator {
 public:
  ConstantEvaluator(const Tokens& text, const Defines& defines) : text_(text) {
    for (const auto& [name, value] : defines) defines_[name] = tokens_of(value);
  }

  /// A number, a dim3, or the name of either.
  std::optional<Dim3> dimensions(TokenSpan phrase) {
    if (!take_a_step()) return std::nullopt;
    if (starts_with(phrase, {"dim3"}))
      phrase = phrase.subspan(1);
    else if (phrase.size() == 1 && is_name(phrase[0]))
      return dimensions_named(phrase[0]);
    else if (!starts_with(phrase, {"{"}))
      return dimensions_from({phrase});
    return phrase.empty() ? std::nullopt : dimensions_from(items_of(phrase.subspan(1)));
  }

  /// Splits at the lowest-precedence operator outside brackets.
  std::optional<int> number(TokenSpan phrase) {
    if (phrase.empty() || !take_a_step()) return std::nullopt;
    for (const std::string_view operators : {"<", "+-", "*/"}) {
      int depth = 0;
      for (std::size_t i = phrase.size(); --i > 0;) {
        depth += static_cast<int>(closes(phrase[i])) - static_cast<int>(opens(phrase[i]));
        if (depth == 0 && operators.find(phrase[i]) != std::string_view::npos) return operation(phrase, i);
      }
    }
    return single_value(phrase);
  }

  bool divided = false;  ///< Whether any value had a `/`.

 private:
  /// Stops recursive definitions.
  bool take_a_step() { return ++steps_ < 1000; }

  std::optional<int> operation(TokenSpan phrase, std::size_t at) {
    const char sign = phrase[at][0];
    const auto left = number(phrase.first(sign == '<' ? at - 1 : at));
    const auto right = number(phrase.subspan(at + 1));
    divided = divided || sign == '/';
    if (!left || !right || (sign == '/' && *right == 0) || (sign == '<' && *right > 30)) return std::nullopt;
    std::int64_t value = *left;
    if (sign == '<') value <<= *right;
    if (sign == '+' || sign == '-') value += sign == '+' ? *right : -*right;
    if (sign == '*') value *= *right;
    if (sign == '/') value /= *right;
    return value < 0 || value > std::numeric_limits<int>::max() ? std::nullopt
                                                                : std::optional(static_cast<int>(value));
  }

  std::optional<int> single_value(TokenSpan phrase) {
    static const std::map<std::string, int> sizes{{"char", 1}, {"int", 4}, {"float", 4}, {"double", 8}};
    const std::string& first = phrase.front();
    if (first == "sizeof" && phrase.size() > 3 && sizes.contains(phrase[phrase.size() - 2]))
      return sizes.at(phrase[phrase.size() - 2]);
    if (first == "(" && phrase.size() > 2) return number(phrase.subspan(1, phrase.size() - 2));
    if (!is_name(first)) return phrase.size() == 1 ? integer_literal(first) : std::nullopt;
    const std::size_t axis =
        phrase.size() == 3 && phrase[1] == "." ? std::string_view("xyz").find(phrase[2]) : 0;
    const std::optional<Dim3> named =
        phrase.size() == 1 || phrase[1] == "." ? dimensions_named(first) : std::nullopt;
    return named && phrase.size() <= 3 && axis < 3 ? std::optional(named->at(axis)) : std::nullopt;
  }

  std::optional<Dim3> dimensions_from(const std::vector<TokenSpan>& items) {
    Dim3 sides{1, 1, 1};
    for (std::size_t i = 0; i < std::min(items.size(), sides.size()); ++i) {
      const std::optional<int> side = number(items[i]);
      if (!side) return std::nullopt;
      sides.at(i) = *side;
    }
    return sides;
  }

  /// `name` is a token of the text, or of a define.
  std::optional<Dim3> dimensions_named(const std::string& name) {
    if (defines_.contains(name)) return dimensions(defines_.at(name));
    const auto use = std::ranges::find(text_, &name, [](const std::string& token) { return &token; });
    std::array<std::optional<int>, 3> assigned;  // As by block.x = 16.
    std::optional<Dim3> sides;
    for (auto at = std::make_reverse_iterator(use); at != text_.rend() && at + 1 != text_.rend(); ++at) {
      if (*at != name || at[1] == ".") continue;
      const TokenSpan after(at.base(), text_.end());
      if (const std::size_t axis = axis_assigned_in(after); axis < 3) {
        if (!assigned.at(axis)) assigned.at(axis) = number(first_item(after.subspan(3))).value_or(0);
      } else if (is_definition(at[1], after)) {
        sides = defined_by(at[1], after);
        break;
      }
    }
    for (std::size_t axis = 0; sides && axis < 3; ++axis) {
      sides->at(axis) = assigned.at(axis).value_or(sides->at(axis));
      if (assigned.at(axis) == 0) return std::nullopt;
    }
    return sides;
  }

  static TokenSpan first_item(TokenSpan rest) {
    const std::vector<TokenSpan> items = items_of(rest);
    return items.empty() ? TokenSpan() : items.front();
  }

  static bool assigns(TokenSpan after) {
    return starts_with(after, {"="}) && !starts_with(after, {"=", "="});
  }

  static std::size_t axis_assigned_in(TokenSpan after) {
    const bool member = after.size() > 3 && after[0] == "." && assigns(after.subspan(2));
    return member ? std::string_view("xyz").find(after[1]) : 3;
  }

  /// A name after a type is declared there, as a parameter of unknown value is.
  static bool is_definition(const std::string& before, TokenSpan after) {
    return assigns(after) || (is_name(before) && before != "return") ||
           (before == "," && starts_with(after, {"("}));
  }

  std::optional<Dim3> defined_by(const std::string& before, TokenSpan after) {
    if (before == "define") return dimensions(first_item(after));
    if (assigns(after)) return dimensions(first_item(after.subspan(1)));
    if (!after.empty() && opens(after[0])) return dimensions_from(items_of(after.subspan(1)));
    return before == "dim3" && starts_with(after, {";"}) ? std::optional(Dim3{1, 1, 1}) : std::nullopt;
  }

  const Tokens& text_;
  std::map<std::string, Tokens> defines_;
  int steps_ = 0;
};

/// What stands between <<< and >>>, for each launch of the kernel.
std::vector<std::vector<TokenSpan>> configurations_of(const Tokens& text, const std::string& kernel) {
  std::vector<std::vector<TokenSpan>> found;
  for (auto at = text.begin(); at != text.end(); ++at) {
    if (*at != kernel) continue;
    TokenSpan rest(at + 1, text.end());
    if (starts_with(rest, {"<"}) && !starts_with(rest, {"<", "<"}))  // A template's arguments.
      rest = TokenSpan(std::find(rest.begin(), rest.end() - 1, ">") + 1, rest.end());
    if (starts_with(rest, {"<", "<", "<"})) found.push_back(items_of(rest.subspan(3)));
  }
  return found;
}

}  // namespace

bool has_launch_line(const Tokens& text, const std::string& kernel) {
  return !configurations_of(text, kernel).empty();
}

std::optional<OwnLaunch> read_launch_line(const Tokens& text, const std::string& kernel,
                                          const Defines& defines) {
  std::optional<OwnLaunch> last;
  for (const std::vector<TokenSpan>& parts : configurations_of(text, kernel)) {
    const std::optional<Dim3> block =
        parts.size() < 2 ? std::nullopt : ConstantEvaluator(text, defines).dimensions(parts[1]);
    if (!block) continue;
    ConstantEvaluator of_grid(text, defines);
    const std::optional<Dim3> grid = of_grid.dimensions(parts[0]);
    last = {LaunchSource::text, *block, grid,
            parts.size() > 2 ? ConstantEvaluator(text, defines).number(parts[2]) : 0,
            grid && !of_grid.divided};
  }
  return last;
}

}  // namespace photofinish::user
