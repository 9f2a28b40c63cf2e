// The host's clocks, in nanoseconds.
#pragma once

#include <ctime>

namespace photofinish {

inline double read_clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

inline double wall_ns() { return read_clock_ns(CLOCK_MONOTONIC); }

/// The CPU time of all this process's threads together.
inline double process_cpu_ns() { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }

template <class Work>
double wall_time_ns(const Work& work) {
  const double start = wall_ns();
  work();
  return wall_ns() - start;
}

}  // namespace photofinish
