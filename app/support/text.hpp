// Text for terminals, and help with mistyped names.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace photofinish {

/// The text with each control character replaced, so that it can neither break a line nor steer a terminal.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);

/// The columns that UTF-8 text takes, at one for each character.
std::size_t display_width(std::string_view text);

/// Breaks text at spaces into lines of at most 100 columns. The first line starts with `lead`, and the others
/// are indented to match. Ends with a newline.
std::string wrap(std::string_view lead, std::string_view text);

/// Throws a UsageError that suggests the nearest of `known`, unless `name` is one of them.
void require_known(std::string_view kind, std::string_view name, std::span<const std::string> known);

}  // namespace photofinish
