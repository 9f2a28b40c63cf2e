// The counter links neither the Sanitizer API nor the driver, but looks their functions up.
#pragma once

#include <dlfcn.h>
#include <sanitizer.h>

namespace photofinish::explain::counter {

inline void* sanitizer_library = nullptr;
inline void* driver_library = nullptr;

#define LOOK_UP(library, name)                                                               \
  [] {                                                                                       \
    static const auto function = reinterpret_cast<decltype(&(name))>(dlsym(library, #name)); \
    return function;                                                                         \
  }()
#define SANITIZER(name) LOOK_UP(sanitizer_library, name)
#define DRIVER(name) LOOK_UP(driver_library, name)

}  // namespace photofinish::explain::counter
