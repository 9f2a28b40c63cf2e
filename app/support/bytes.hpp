// Memory of no particular type.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace photofinish {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

template <class T, class Byte>
std::span<T> view_as(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Unlike std::ranges::copy and fill, these two are the C library's at every level of optimisation.

inline void copy_bytes(ConstBytes from, Bytes to) {
  if (!from.empty()) std::memcpy(to.data(), from.data(), from.size());
}

inline void fill_bytes(Bytes bytes, std::byte value) {
  if (!bytes.empty()) std::memset(bytes.data(), std::to_integer<int>(value), bytes.size());
}

/// Large ones are compared by all threads.
bool same_bytes(ConstBytes first, ConstBytes second);

}  // namespace photofinish
