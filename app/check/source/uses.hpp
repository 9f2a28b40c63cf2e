// What a program does with a value, by its source. What the source does not show counts as used.
#pragma once

#include "app/check/trace.hpp"

namespace photofinish::check {

/// From the least to the most that is known.
enum class Use : std::uint8_t {
  none,
  some,   ///< It is used, though maybe not in every repeat of a loop.
  each,   ///< Every repeat's value is printed or passed on.
  summed  ///< Every repeat's value goes into a sum or a mean.
};

/// Whether `word` is the variable, or a member of it.
bool names_variable(std::string_view word, std::string_view variable);

/// The statement that is running in one of a site's frames. Null if that is in doubt.
const Statement* statement_at(const Trace& trace, const Site& site, std::size_t frame);

/// How the result of the site's call is used.
Use use_of_result(const Trace& trace, const Site& site);

/// How a statement's value is used. It is in that frame's file.
Use use_of_value(const Trace& trace, const Site& site, std::size_t frame, const Statement& statement);

/// Whether any of the site's lines has the comment `photofinish: ignore`.
bool is_ignored(const Trace& trace, const Site& site);

}  // namespace photofinish::check
