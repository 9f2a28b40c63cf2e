// A progress bar on standard error, if that is a terminal.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string_view>

namespace photofinish {

/// How much of a step is done: the time spent, over that plus the time left. It never goes back.
class StepClock {
 public:
  explicit StepClock(double now_ns) : start_ns_(now_ns) {}

  void expect(double time_left_ns, double now_ns);
  double share_done(double now_ns);

 private:
  double start_ns_;
  double end_ns_ = 0;
  double least_left_ns_ = 0;  ///< For a step that is overdue.
  double share_ = 0;
};

class Progress {
 public:
  /// With no steps, it shows the activity and no bar.
  explicit Progress(std::size_t steps);

  void expect(double time_left_ns);
  void show(std::string_view activity);
  void clear() const;
  /// Also clears the bar, so that a result can be printed.
  void next_step();

 private:
  std::FILE* terminal_ = stderr;  ///< As it is before a race mutes it.
  bool visible_;
  std::size_t steps_;
  std::size_t done_ = 0;
  StepClock step_;
};

}  // namespace photofinish
