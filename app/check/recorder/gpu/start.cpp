#include <cstdlib>

#include "app/check/recorder/gpu/cupti.hpp"

namespace photofinish::check::recorder {
namespace {

/// An error, or null.
const char* start_watching() {
  const char* const path = std::getenv(cupti_variable);
  if (path == nullptr) return "the program has changed its environment";
  // PyTorch brings its own, and one process must not have two.
  for (const char* loaded : {"libcupti.so.13", "libcupti.so.12"}) {
    if (cupti_library == nullptr) cupti_library = dlopen(loaded, RTLD_LAZY | RTLD_NOLOAD);
  }
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): photofinish itself set the variable
  if (cupti_library == nullptr) cupti_library = dlopen(path, RTLD_LAZY);
  if (cupti_library == nullptr) return dlerror();
  CUptiResult status = watch_calls();
  if (status == CUPTI_SUCCESS) status = watch_work();
  const char* refusal = nullptr;
  if (status != CUPTI_SUCCESS) CUPTI(cuptiGetResultString)(status, &refusal);
  return refusal;
}

}  // namespace

/// As the driver starts, it calls this in the library that CUDA_INJECTION64_PATH names.
PHOTOFINISH_EXPORT int InitializeInjection() {
  if (!is_recording()) return 1;
  const std::int64_t start_ns = now_ns();
  log_event({.kind = Event::Kind::driver, .start_ns = start_ns});
  if (const char* const refusal = start_watching()) {
    log_event({.kind = Event::Kind::not_watched, .text = log_text(refusal)});
    return 1;
  }
  watch_for_the_end();
  if (const char* const blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
      blocking != nullptr && *blocking == '1')
    log_event({.kind = Event::Kind::fact, .text = log_text(launch_blocking_fact)});
  log_event({.kind = Event::Kind::watching, .start_ns = start_ns, .end_ns = now_ns()});
  return 1;
}

}  // namespace photofinish::check::recorder
