// std::bit_cast, which device code lacks.
#pragma once

#include <cstring>

#include "operators/shapes.hpp"

namespace photofinish {

template <class To, class From>
HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to{};
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

}  // namespace photofinish
