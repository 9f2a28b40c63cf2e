// Which readings make an interval. The recorder sees the program read its clocks, but not subtract them.
#pragma once

#include "app/check/source/uses.hpp"

namespace photofinish::check {

/// One repeat of an interval.
struct Repeat {
  Span span;  ///< On the host: from the start's reading or recording to the stop's.
  std::optional<Time> reading_ns;
  Time recorder_ns = 0;  ///< The recorder's overhead.
  std::uint32_t start_site = 0;
  std::uint32_t stop_site = 0;
  std::uint32_t thread = 0;
  std::optional<std::uint32_t> stream;  ///< Of the stop, if it is between CUDA events.
  bool counts_cpu_time = false;
  bool guessed = false;
  Use use = Use::some;
};

/// In the order of their starts. Repeats whose result is never used are left out.
std::vector<Repeat> repeats_of(const Trace& trace);

}  // namespace photofinish::check
