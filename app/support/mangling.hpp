// The names of C++ functions in compiled code.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace photofinish {

/// An extern "C" symbol is not mangled, and so has no parameter types.
inline bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z"); }

/// Such as "void ns::product<16>(float const*, int)". A symbol that is not mangled stays as it is.
inline std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      is_mangled(symbol) ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return text ? text.get() : symbol;
}

}  // namespace photofinish
