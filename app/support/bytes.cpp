#include "app/support/bytes.hpp"

#include <algorithm>
#include <cstring>

namespace photofinish {

bool same_bytes(ConstBytes first, ConstBytes second) {
  constexpr std::size_t piece_bytes = 256 << 10;
  if (first.size() != second.size()) return false;
  if (first.size() < 8 * piece_bytes)
    return first.empty() || std::memcmp(first.data(), second.data(), first.size()) == 0;
  bool same = true;
#pragma omp parallel for reduction(&& : same)
  for (std::size_t start = 0; start < first.size(); start += piece_bytes)
    same =
        same && std::memcmp(&first[start], &second[start], std::min(piece_bytes, first.size() - start)) == 0;
  return same;
}

}  // namespace photofinish
