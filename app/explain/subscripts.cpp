#include "app/explain/subscripts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

namespace photofinish::explain {
namespace {

struct Subscript {
  std::string array;
  std::string text;
  std::string last_index;
  int dimensions = 0;
  bool is_assigned = false;
};

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// One past the bracket that closes the one at `open`. Zero if none does.
std::size_t past_bracket(const std::string& code, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < code.size(); ++i) {
    depth += static_cast<int>(code[i] == '[') - static_cast<int>(code[i] == ']');
    if (depth == 0) return i + 1;
  }
  return 0;
}

std::vector<Subscript> subscripts_in(const std::string& code) {
  std::vector<Subscript> found;
  for (std::size_t open = code.find('['); open != std::string::npos; open = code.find('[', open + 1)) {
    std::size_t start = open;
    while (start > 0 && is_in_name(code[start - 1])) --start;
    Subscript each{code.substr(start, open - start)};
    std::size_t end = open;
    for (; end < code.size() && code[end] == '[' && past_bracket(code, end) != 0;
         end = past_bracket(code, end)) {
      each.last_index = code.substr(end + 1, past_bracket(code, end) - end - 2);
      ++each.dimensions;
    }
    each.text = code.substr(start, end - start);
    const std::string rest = code.substr(std::min(code.find_first_not_of(" +-*/|&^", end), code.size()), 2);
    each.is_assigned = rest.starts_with('=') && rest != "==";
    if (start < open && each.dimensions > 0) found.push_back(each);
  }
  return found;
}

}  // namespace

std::string subscript_in(const std::string& code, AccessKind kind) {
  std::vector<Subscript> found = subscripts_in(code);
  std::erase_if(found,
                [&](const Subscript& each) { return each.is_assigned != (kind == AccessKind::store); });
  return found.size() == 1 ? found.front().text : "";
}

std::string padded_declaration(const std::vector<std::string>& lines, int line, std::uint64_t row_values) {
  if (line < 1 || line > std::ssize(lines)) return "";
  std::set<std::string> undeclared;
  for (const Subscript& used : subscripts_in(lines[line - 1])) undeclared.insert(used.array);
  std::vector<Subscript> declared;
  for (int above = line - 1; above-- > 0;) {
    if (lines[above].find("__shared__") == std::string::npos) continue;
    for (const Subscript& each : subscripts_in(lines[above])) {
      if (undeclared.erase(each.array) == 1 && each.dimensions > 1) declared.push_back(each);
    }
  }
  if (declared.size() != 1) return "";
  const Subscript& array = declared.front();
  const std::string& length = array.last_index;
  const bool is_a_name = std::ranges::all_of(length, is_in_name) && length.find_first_of("0123456789") != 0;
  return fmt::format("{}{}]", array.text.substr(0, array.text.size() - length.size() - 1),
                     is_a_name ? length + " + 1" : std::to_string(row_values + 1));
}

}  // namespace photofinish::explain
