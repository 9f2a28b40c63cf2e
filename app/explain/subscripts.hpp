// The array accesses on a line of C++, so that a fix can name them. A line table has no columns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/record/access.hpp"

namespace photofinish::explain {

/// Such as "out[x * n + y]". Empty unless the line has exactly one of that kind.
std::string subscript_in(const std::string& code, AccessKind kind);

/// Such as "tile[32][33]", for the shared array with rows that the line uses. Empty unless there is exactly
/// one.
std::string padded_declaration(const std::vector<std::string>& lines, int line, std::uint64_t row_values);

}  // namespace photofinish::explain
