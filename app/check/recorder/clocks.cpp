// Interposes the C library's clocks: each forwards the call, and logs its value and call site.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <array>
#include <cerrno>
#include <cstdarg>

#include "app/check/recorder/log.hpp"

namespace photofinish::check::recorder {
namespace {

void note_reading(const char* timer, clockid_t clock, std::int64_t value_ns, const void* caller) {
  if (!is_recording() || this_thread.cuda_calls > 0) return;
  const std::int64_t at_ns = now_ns();
  const int error = errno;
  std::uint32_t site = take_python_site(clock);
  if (site == 0 && !is_from_cuda(caller) && !is_python()) site = log_site(timer);
  Event* const last = this_thread.last;
  const bool again = last != nullptr && last->kind == Event::Kind::reading && last->text == site;
  constexpr std::uint64_t longest_run = 10'000;
  if (again && last->second == longest_run) {
    // This loop only polls the clock, and must not fill the file.
    last->start_ns = at_ns;
    last->first = value_ns;
  } else if (site != 0) {
    log_event({.kind = Event::Kind::reading,
               .status = static_cast<std::uint16_t>(clock),
               .text = site,
               .start_ns = at_ns,
               .end_ns = now_ns(),
               .first = static_cast<std::uint64_t>(value_ns),
               .second = again ? last->second + 1 : 0});
    this_thread.read_since_output = true;
  }
  errno = error;
}

}  // namespace

PHOTOFINISH_EXPORT int watched_clock_gettime(clockid_t clock, timespec* time) asm("clock_gettime");
int watched_clock_gettime(clockid_t clock, timespec* time) {
  const int status = real_clock_gettime(clock, time);
  if (status == 0) note_reading("clock_gettime", clock, in_ns(*time), __builtin_return_address(0));
  return status;
}

PHOTOFINISH_EXPORT int watched_timespec_get(timespec* time, int base) asm("timespec_get");
int watched_timespec_get(timespec* time, int base) {
  static const auto next =
      reinterpret_cast<decltype(&watched_timespec_get)>(dlsym(RTLD_NEXT, "timespec_get"));
  const int found = next(time, base);
  if (found == TIME_UTC)
    note_reading("timespec_get", CLOCK_REALTIME, in_ns(*time), __builtin_return_address(0));
  return found;
}

PHOTOFINISH_EXPORT int watched_gettimeofday(timeval* time, void* zone) asm("gettimeofday");
int watched_gettimeofday(timeval* time, void* zone) {
  static const auto next =
      reinterpret_cast<decltype(&watched_gettimeofday)>(dlsym(RTLD_NEXT, "gettimeofday"));
  const int status = next(time, zone);
  if (status == 0 && time != nullptr)
    note_reading("gettimeofday", CLOCK_REALTIME, in_ns({time->tv_sec, 1000 * time->tv_usec}),
                 __builtin_return_address(0));
  return status;
}

PHOTOFINISH_EXPORT clock_t watched_clock() asm("clock");
clock_t watched_clock() {
  static const auto next = reinterpret_cast<decltype(&watched_clock)>(dlsym(RTLD_NEXT, "clock"));
  const clock_t ticks = next();
  note_reading("clock", CLOCK_PROCESS_CPUTIME_ID, ticks * (1'000'000'000 / CLOCKS_PER_SEC),
               __builtin_return_address(0));
  return ticks;
}

/// Some builds of libstdc++ read the clock this way.
PHOTOFINISH_EXPORT long watched_syscall(long number, ...) asm("syscall");
long watched_syscall(long number, ...) {  // NOLINT(modernize-avoid-variadic-functions): it is the C library's
  static const auto next = reinterpret_cast<decltype(&watched_syscall)>(dlsym(RTLD_NEXT, "syscall"));
  std::array<void*, 6> given{};
  va_list values;
  va_start(values, number);
  for (void*& each : given) each = va_arg(values, void*);
  va_end(values);
  const long result = next(number, given[0], given[1], given[2], given[3], given[4], given[5]);
  if (number == SYS_clock_gettime && result == 0) {
    note_reading("clock_gettime", static_cast<clockid_t>(reinterpret_cast<std::intptr_t>(given[0])),
                 in_ns(*static_cast<const timespec*>(given[1])), __builtin_return_address(0));
  }
  return result;
}

/// data/sitecustomize.py calls it just before a reading of the script's, or a use of a CUDA event.
PHOTOFINISH_EXPORT void photofinish_announce(const char* site, clockid_t clock) {
  this_thread.python_site = site != nullptr && is_recording() ? log_text(site) : 0;
  this_thread.python_clock = clock;
}

PHOTOFINISH_EXPORT void photofinish_note_script_thread() {
  if (is_recording()) log_event({.kind = Event::Kind::script_thread});
}

}  // namespace photofinish::check::recorder
