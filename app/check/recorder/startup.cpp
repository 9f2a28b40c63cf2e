// Notes work on the host that is done only once: compiling GPU code, and setting up CUDA's libraries.
#include <dlfcn.h>

#include <utility>

#include "app/check/recorder/log.hpp"
#include "app/check/words.hpp"

namespace photofinish::check::recorder {
namespace {

/// A library may have been loaded where RTLD_NEXT does not look, and beside another version of itself.
void* find_nvrtc(const char* function, const void* caller) {
  Dl_info module{};
  dladdr(caller, &module);
  for (const char* const name : {module.dli_fname, "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}) {
    void* const library = name != nullptr ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) continue;
    void* const found = dlsym(library, function);
    dlclose(library);
    Dl_info owner{};
    Dl_info ours{};
    if (dladdr(found, &owner) != 0 && dladdr(function, &ours) != 0 && owner.dli_fbase != ours.dli_fbase)
      return found;
  }
  return dlsym(RTLD_NEXT, function);
}

}  // namespace

/// data/sitecustomize.py calls it as a library's compiler returns.
PHOTOFINISH_EXPORT void photofinish_note_compiling(std::int64_t took_ns) {
  constexpr std::int64_t shortest_ns = 100'000;  // A quicker call was a cache hit.
  if (!is_recording() || took_ns < shortest_ns) return;
  const std::int64_t end_ns = now_ns();
  log_event({.kind = Event::Kind::compiling, .start_ns = end_ns - took_ns, .end_ns = end_ns});
}

PHOTOFINISH_EXPORT int watched_compile(void* program, int count,
                                       const char* const* options) asm("nvrtcCompileProgram");
int watched_compile(void* program, int count, const char* const* options) {
  constexpr int internal_error = 11;
  const std::int64_t start_ns = now_ns();
  const auto next = reinterpret_cast<decltype(&watched_compile)>(
      find_nvrtc("nvrtcCompileProgram", __builtin_return_address(0)));
  const int status = next != nullptr ? next(program, count, options) : internal_error;
  photofinish_note_compiling(now_ns() - start_ns);
  return status;
}

/// A library calls it for each static object that it constructs, which it does as it is loaded or first used.
PHOTOFINISH_EXPORT int watched_at_exit(void (*destroy)(void*), void* object,
                                       void* library) asm("__cxa_atexit");
int watched_at_exit(void (*destroy)(void*), void* object, void* library) {
  static const auto next = reinterpret_cast<decltype(&watched_at_exit)>(dlsym(RTLD_NEXT, "__cxa_atexit"));
  [[gnu::tls_model("initial-exec")]] static thread_local void* last_library = nullptr;
  if (is_recording() && is_python() && std::exchange(last_library, library) != library &&
      has_any(path_of(library), {"/libcudnn", "/libcublas", "/libcufft", "/libcusolver", "/libcusparse"}))
    log_event({.kind = Event::Kind::loading, .start_ns = now_ns()});
  return next(destroy, object, library);
}

}  // namespace photofinish::check::recorder
