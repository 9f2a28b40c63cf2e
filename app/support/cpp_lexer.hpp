// Splits C++ into its smallest pieces. Macros are not expanded.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace photofinish {

struct Lexeme {
  enum class Kind : std::uint8_t {
    name,
    number,
    quoted,       ///< A string or a character.
    punctuation,  ///< One character, even of `<<<` or `+=`.
    comment,
    end_of_directive
  };

  Kind kind;
  std::string_view text;  ///< A part of the text that was split.
  int line;
  bool in_directive;  ///< Whether it follows a `#`.
};

/// Takes any text. An unclosed quote ends with its line.
std::vector<Lexeme> lex_cpp(std::string_view text);

}  // namespace photofinish
