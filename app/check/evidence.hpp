// What went on during one repeat of an interval.
#pragma once

#include <set>
#include <span>

#include "app/check/pairing.hpp"
#include "app/record/check.hpp"

namespace photofinish::check {

struct Evidence {
  const Repeat* repeat = nullptr;
  Span window;  ///< The timed span; for CUDA events, on the GPU's timeline.
  std::span<const Work> launched;
  std::span<const Call> calls;
  PartTimes parts;
  Time gpu_ns = 0;
  Time kernel_ns = 0;
  std::uint64_t kernels = 0;
  Time backlog_before = 0;  ///< How long earlier GPU work ran past the start.
  Time backlog_after = 0;   ///< How long its own ran past the stop.
  Time waited_ns = 0;       ///< Spent waiting for that earlier work.
  const Work* last_to_end = nullptr;
  bool caused_last = false;  ///< The timing thread launched last_to_end, itself or through another.

  [[nodiscard]] double length() const { return static_cast<double>(window.length()); }
};

/// The GPU work and CUDA calls charged to one thread's timers: its own, and those of threads with no timer.
class ThreadActivity {
 public:
  ThreadActivity(const Trace& trace, std::uint32_t thread, const std::set<std::uint32_t>& timing_threads);

  [[nodiscard]] Evidence during(const Repeat& repeat) const;

 private:
  [[nodiscard]] bool has_caused(const Work& work, const Evidence& evidence) const;

  const Trace& trace_;
  std::vector<Work> work_;
  std::vector<Call> calls_;
  std::vector<Time> finished_by_;         ///< For each piece of work, when all before it had ended.
  std::map<std::uint32_t, Span> active_;  ///< Each thread, from its first call to its last.
  std::set<std::uint32_t> own_streams_;
};

}  // namespace photofinish::check
