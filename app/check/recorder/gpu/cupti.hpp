// CUPTI is NVIDIA's interface for profilers. It is loaded only into a process that starts CUDA.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <dlfcn.h>

#include "app/check/recorder/log.hpp"

namespace photofinish::check::recorder {

inline void* cupti_library = nullptr;

#define CUPTI(name)                                                                                \
  [] {                                                                                             \
    static const auto function = reinterpret_cast<decltype(&(name))>(dlsym(cupti_library, #name)); \
    return function;                                                                               \
  }()

/// Subscribe to CUPTI's API callbacks, and to its GPU activity records.
CUptiResult watch_calls();
CUptiResult watch_work();

/// CUPTI buffers the GPU's times, so they must be flushed however the process ends.
void watch_for_the_end();
void note_context(CUcontext context, bool exists);

}  // namespace photofinish::check::recorder
