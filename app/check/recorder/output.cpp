// Logs when the program prints or formats a date, which tells a stop reading or a log's timestamp from a
// start. The text is not recorded.
#include <dlfcn.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "app/check/recorder/log.hpp"

namespace photofinish::check::recorder {
namespace {

void note_output(const void* caller) {
  if (!this_thread.read_since_output || !is_recording() || this_thread.cuda_calls > 0 || is_from_cuda(caller))
    return;
  this_thread.read_since_output = false;
  const int error = errno;
  log_event({.kind = Event::Kind::output, .start_ns = now_ns()});
  errno = error;
}

auto next_vfprintf() {
  static const auto next =
      reinterpret_cast<int (*)(FILE*, const char*, va_list)>(dlsym(RTLD_NEXT, "vfprintf"));
  return next;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, modernize-avoid-variadic-functions): they are the C library's
#define PASS_ON(Result, name, parameters, arguments, if_it_counts)                                 \
  PHOTOFINISH_EXPORT Result watched_##name parameters asm(#name);                                  \
  Result watched_##name parameters {                                                               \
    static const auto next = reinterpret_cast<decltype(&watched_##name)>(dlsym(RTLD_NEXT, #name)); \
    if (if_it_counts) note_output(__builtin_return_address(0));                                    \
    return next arguments;                                                                         \
  }

PASS_ON(int, puts, (const char* text), (text), true)
PASS_ON(int, fputs, (const char* text, FILE* to), (text, to), true)
PASS_ON(size_t, fwrite, (const void* items, size_t size, size_t count, FILE* to), (items, size, count, to),
        true)
PASS_ON(ssize_t, write, (int to, const void* bytes, size_t count), (to, bytes, count), to <= 2)
PASS_ON(int, vprintf, (const char* format, va_list values), (format, values), true)
PASS_ON(int, vfprintf, (FILE * to, const char* format, va_list values), (to, format, values), true)
// Python's datetime makes a date of every reading.
PASS_ON(tm*, localtime, (const time_t* time), (time), !is_python())
PASS_ON(tm*, localtime_r, (const time_t* time, tm* date), (time, date), !is_python())
PASS_ON(tm*, gmtime, (const time_t* time), (time), !is_python())
PASS_ON(tm*, gmtime_r, (const time_t* time, tm* date), (time, date), !is_python())

#define PASS_ON_VALUES(symbol, name, parameters, to)            \
  PHOTOFINISH_EXPORT int watched_##name parameters asm(symbol); \
  int watched_##name parameters {                               \
    va_list values;                                             \
    va_start(values, format);                                   \
    note_output(__builtin_return_address(0));                   \
    const int count = next_vfprintf()(to, format, values);      \
    va_end(values);                                             \
    return count;                                               \
  }

PASS_ON_VALUES("printf", printf, (const char* format, ...), stdout)
PASS_ON_VALUES("fprintf", fprintf, (FILE * to, const char* format, ...), to)
// What _FORTIFY_SOURCE makes of those.
PASS_ON_VALUES("__printf_chk", checked_printf, (int /*level*/, const char* format, ...), stdout)
PASS_ON_VALUES("__fprintf_chk", checked_fprintf, (FILE * to, int /*level*/, const char* format, ...), to)
// NOLINTEND(bugprone-macro-parentheses, modernize-avoid-variadic-functions)

}  // namespace photofinish::check::recorder
