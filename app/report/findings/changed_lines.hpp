// What differs between two pieces of code.
#pragma once

#include <set>
#include <span>
#include <string>

namespace photofinish {

/// Places in each piece, counted from zero.
struct ChangedLines {
  std::set<std::size_t> removed;
  std::set<std::size_t> added;
};

/// All but the longest sequence of lines that the two share in order, so that a line that has moved counts
/// too. Indentation is no difference.
ChangedLines changed_lines(std::span<const std::string> before, std::span<const std::string> after);

}  // namespace photofinish
