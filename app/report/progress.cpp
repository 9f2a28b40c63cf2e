#include "app/report/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "app/support/clock.hpp"
#include "app/support/environment.hpp"
#include "app/support/text.hpp"

namespace photofinish {

void StepClock::expect(double time_left_ns, double now_ns) {
  end_ns_ = now_ns + time_left_ns;
  least_left_ns_ = 0.8 * time_left_ns;
}

double StepClock::share_done(double now_ns) {
  const double spent_ns = now_ns - start_ns_;
  if (end_ns_ > 0)
    share_ = std::max(share_, spent_ns / (spent_ns + std::max(end_ns_ - now_ns, least_left_ns_)));
  return share_;
}

Progress::Progress(std::size_t steps)
    : visible_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"),
      steps_(steps),
      step_(wall_ns()) {}

void Progress::expect(double time_left_ns) { step_.expect(time_left_ns, wall_ns()); }

void Progress::show(std::string_view activity) {
  if (!visible_) return;
  constexpr int width = 24;
  std::string bar;
  if (steps_ > 0) {
    const double share =
        (static_cast<double>(done_) + step_.share_done(wall_ns())) / static_cast<double>(steps_);
    for (int i = 0; i < width; ++i) bar += i < share * width ? "━" : "╌";
    bar += fmt::format(" {:3.0f}%  ", 100 * share);
  }
  // Wrapping is switched off while it is drawn, so that a narrow terminal cuts the line short.
  std::fputs(fmt::format("\r\x1b[K\x1b[?7l{}{}\x1b[?7h", bar, printable(activity)).c_str(), terminal_);
}

void Progress::clear() const {
  if (visible_) std::fputs("\r\x1b[K", terminal_);
}

void Progress::next_step() {
  clear();
  ++done_;
  step_ = StepClock(wall_ns());
}

}  // namespace photofinish
