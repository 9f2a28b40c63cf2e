// A source file of the user's, reduced to what tells how its readings flow. C++ and Python share this form.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace photofinish::check {

/// Each has its members and indices, as in "times[0].tv_sec".
using Names = std::vector<std::string>;

/// `later - earlier`, or a call whose first two arguments they are.
struct Difference {
  Names later;
  Names earlier;
};

struct Statement {
  enum class Kind : std::uint8_t {
    other,
    assigns,
    adds,      ///< To its target, with +=.
    collects,  ///< Appends to its target.
    returns,
    branches,  ///< The head of a block, such as `if (...)` or `else`.
    loops,     ///< The same, for a block that repeats.
    jumps
  };

  Kind kind = Kind::other;
  int first_line = 0;
  int last_line = 0;
  int function = 0;  ///< Functions are numbered.
  int depth = 0;     ///< Block nesting depth.
  Names targets;
  Names reads;
  Names calls;  ///< Without their objects and namespaces.
  std::vector<Difference> differences;
  std::string discards;  ///< The function whose result it drops, if it is a bare call.
};

struct Source {
  std::vector<std::string> lines;
  std::vector<Statement> statements;             ///< In their order. None if the file could not be parsed.
  std::set<std::pair<int, std::string>> locals;  ///< Each function's own variables.
  std::set<int> ignored_lines;

  /// A comment on a line of its own applies to the next.
  void add_comment(int line, bool alone, std::string_view text) {
    if (text.find("photofinish: ignore") != std::string_view::npos)
      ignored_lines.insert(alone ? line + 1 : line);
  }
};

Source parse_cpp(std::string_view text);

/// Has the script's own interpreter parse the file, which holds `text`.
Source parse_python(std::string_view text, const std::string& file, const std::string& interpreter);

}  // namespace photofinish::check
