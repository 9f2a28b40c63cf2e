// Finds the reading under which a kernel is right, and the sizes at which it is.
#pragma once

#include "app/user/kernels/bench.hpp"

namespace photofinish::user {

struct Finding {
  /// The first that is right; or else the closest; or, with no card, the likeliest.
  Reading reading;
  std::optional<Probe> right_at;  ///< The most awkward case on which it was right.
  bool none_is_right = false;

  // What limits a kernel that is right somewhere. Each is empty where nothing was found.

  std::string only_when;  ///< Such as "4 divides K".
  bool only_square = false;
  bool only_there = false;  ///< It was right at `right_at`, and at no other size.
  bool other_border = false;

  /// For a wrong image kernel, its largest error; 0 if that says nothing.
  double levels_off = 0;
};

/// `wanted` are the sizes that the user asked for. The callee has a plausible reading.
Finding try_out(const Callee& callee, Bench& bench, const std::vector<Size>& wanted);

}  // namespace photofinish::user
