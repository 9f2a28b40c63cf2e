// Hints from the text of a kernel file. They only decide what is tried first, so the text is not really
// parsed.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace photofinish::user {

/// Names, numbers and punctuation, without comments and strings.
using Tokens = std::vector<std::string>;

inline constexpr std::string_view end_of_directive = "\n";  ///< The token after a line that starts with #.
Tokens tokens_of(std::string_view text);

/// The value of a token such as 16, 256u or 1'024.
std::optional<int> integer_literal(std::string token);

bool mentions(const Tokens& tokens, std::string_view name);

/// In lower case, from the function's definition. Each is empty unless it has `count` parameters.
std::vector<std::string> parameter_names(const Tokens& tokens, const std::string& function,
                                         std::size_t count);

/// The numbers that have a name: by #define, const or constexpr.
std::vector<int> named_numbers(const Tokens& tokens);

}  // namespace photofinish::user
