#include "app/report/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "app/support/environment.hpp"
#include "app/support/text.hpp"

namespace photofinish {

Progress::Progress(std::size_t steps)
    : visible_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"), steps_(steps) {}

void Progress::show(std::string_view activity, double share_of_step) const {
  if (!visible_) return;
  constexpr int width = 24;
  const double share = (static_cast<double>(done_) + share_of_step) / static_cast<double>(steps_);
  std::string bar;
  for (int i = 0; i < width; ++i) bar += i < share * width ? "━" : "╌";
  // Wrapping is switched off while it is drawn, so that a narrow terminal cuts the line short.
  std::fputs(
      fmt::format("\r\x1b[K\x1b[?7l{} {:3.0f}%  {}\x1b[?7h", bar, 100 * share, printable(activity)).c_str(),
      stderr);
}

void Progress::clear() const {
  if (visible_) std::fputs("\r\x1b[K", stderr);
}

void Progress::next_step() {
  clear();
  ++done_;
}

}  // namespace photofinish
