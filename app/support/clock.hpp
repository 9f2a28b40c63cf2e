// The host's clocks, in nanoseconds.
#pragma once

#include <ctime>
#include <string>

namespace photofinish {

inline double read_clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

inline double wall_ns() { return read_clock_ns(CLOCK_MONOTONIC); }

/// The CPU time of all this process's threads together.
inline double process_cpu_ns() { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }

/// Such as 2026-01-31T12:00:00Z.
inline std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm date{};
  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &date)));
  return text;
}

template <class Work>
double wall_time_ns(const Work& work) {
  const double start = wall_ns();
  work();
  return wall_ns() - start;
}

}  // namespace photofinish
