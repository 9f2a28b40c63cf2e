#include "app/report/findings/changed_lines.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace photofinish {
namespace {

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

}  // namespace

ChangedLines changed_lines(std::span<const std::string> before, std::span<const std::string> after) {
  constexpr std::size_t most_lines = 500;  // The table below grows with the square.
  if (before.size() > most_lines || after.size() > most_lines) return {};
  const auto same = [&](std::size_t i, std::size_t j) {
    return unindented(before[i]) == unindented(after[j]);
  };

  // shared[i][j] is how many lines the two have in common from those places on.
  std::vector shared(before.size() + 1, std::vector<int>(after.size() + 1));
  for (std::size_t i = before.size(); i-- > 0;) {
    for (std::size_t j = after.size(); j-- > 0;)
      shared[i][j] = same(i, j) ? shared[i + 1][j + 1] + 1 : std::max(shared[i + 1][j], shared[i][j + 1]);
  }
  ChangedLines changed;
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < before.size() && j < after.size()) {
    if (same(i, j)) {
      ++i;
      ++j;
    } else if (shared[i + 1][j] >= shared[i][j + 1]) {
      changed.removed.insert(i++);
    } else {
      changed.added.insert(j++);
    }
  }
  while (i < before.size()) changed.removed.insert(i++);
  while (j < after.size()) changed.added.insert(j++);
  return changed;
}

}  // namespace photofinish
