// Shares a copy among the threads, in whole pages.
#pragma once

#include <span>

#include "cpu/threads.hpp"

namespace photofinish::cpu {

/// `copy` takes from, to and a number of bytes.
template <class Copy>
void copy_in_parts(std::span<const std::byte> from, std::span<std::byte> to, const Copy& copy) {
  constexpr std::size_t page = 4096;
  const int parts = useful_parts(from.size());
  const std::size_t each = (from.size() / parts / page + 1) * page;
  for_each_part(parts, [&](int part) {
    const std::size_t first = each * part;
    if (first < from.size()) copy(&from[first], &to[first], std::min(each, from.size() - first));
  });
}

}  // namespace photofinish::cpu
