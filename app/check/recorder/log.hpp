// The recorder's file. Any thread may write to it, even from a signal handler or from inside malloc(), so
// nothing here locks or allocates. The file is mapped, and so keeps what was written before a crash.
#pragma once

#include <ctime>
#include <string_view>

#include "app/check/event.hpp"

#define PHOTOFINISH_EXPORT extern "C" [[gnu::visibility("default")]]

namespace photofinish::check::recorder {

/// CUDA events' clock id.
inline constexpr clockid_t cuda_events = -1;

struct ThreadState {
  std::uint32_t number;
  int cuda_calls;             ///< CUDA call nesting depth.
  bool muted;                 ///< It is doing the recorder's own work.
  bool read_since_output;     ///< It has read a clock, and printed nothing since.
  std::uint32_t python_site;  ///< Where its next reading is, as Python has announced.
  clockid_t python_clock;     ///< That reading's clock.
  Event* last;                ///< What it wrote last.
};

[[gnu::tls_model("initial-exec")]] inline thread_local ThreadState this_thread{};

/// Whether there is a file, with room in it.
bool is_recording();

bool is_python();

/// Not interposed.
int real_clock_gettime(clockid_t clock, timespec* time);

constexpr std::int64_t in_ns(timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

std::int64_t now_ns();

void log_event(Event event);

/// The text's number, or zero. It is written the first time.
std::uint32_t log_text(std::string_view text);

/// The same for the current call stack.
std::uint32_t log_site(std::string_view timer);

/// The site that Python has announced for that clock, once. Zero if there is none.
std::uint32_t take_python_site(clockid_t clock);

/// True on the first call with this text.
bool is_first(std::string_view text);

/// Of the library that holds that address.
const char* path_of(const void* address);

/// Whether the code at that address is NVIDIA's, which reads the clock thousands of times.
bool is_from_cuda(const void* caller);

}  // namespace photofinish::check::recorder
