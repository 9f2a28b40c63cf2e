// Groups the lexemes of C++ into the tokens that tell how values flow.
#pragma once

#include "app/check/source/source.hpp"

namespace photofinish::check {

struct Token {
  std::string text;  ///< A name has its members and indices. Any literal is "0", and any #if or #else is "#".
  int line = 0;

  [[nodiscard]] bool is_name() const;
  bool operator==(std::string_view other) const { return text == other; }
};

struct Tokens {
  std::vector<Token> code;
  Names in_macros;
};

/// The comments go to `source`.
Tokens tokens_of(std::string_view text, Source& source);

}  // namespace photofinish::check
