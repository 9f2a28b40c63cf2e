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

/// Large ones are compared by all threads.
bool same_bytes(ConstBytes first, ConstBytes second);

}  // namespace photofinish
