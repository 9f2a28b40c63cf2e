// A progress bar on standard error, if that is a terminal.
#pragma once

#include <cstddef>
#include <string_view>

namespace photofinish {

class Progress {
 public:
  explicit Progress(std::size_t steps);

  void show(std::string_view activity, double share_of_step) const;
  void clear() const;

  /// Also clears the bar, so that a result can be printed.
  void next_step();

 private:
  bool visible_;
  std::size_t steps_;
  std::size_t done_ = 0;
};

}  // namespace photofinish
