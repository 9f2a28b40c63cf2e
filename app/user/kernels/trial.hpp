// Finds the call with which a kernel is right, and the sizes at which it is.
#pragma once

#include "app/user/kernels/trial_runner.hpp"

namespace photofinish::user {

struct Finding {
  /// The first correct one; else the closest; with no GPU, the likeliest.
  CandidateCall candidate;
  std::optional<Probe> right_at;    ///< The most awkward case on which it was right.
  std::optional<Probe> closest_at;  ///< Where it came closest, if it was right nowhere.
  /// False if no call was right, nor so nearly that the kernel must be at fault.
  bool call_is_known = true;
  bool has_own_block = false;  ///< It uses the file's block and shared memory.
  bool has_own_grid = false;

  // What limits a kernel that is right somewhere. Each is empty where nothing was found.

  std::string only_when;  ///< Such as "4 divides K".
  bool only_square = false;
  bool only_there = false;  ///< It was right at `right_at`, and at no other size.
  Border border = Border::as_ours;

  /// For a wrong image kernel, its largest error; 0 if uninformative.
  double levels_off = 0;
  std::string other_job;  ///< Such as "box --window 3", if it is right for that instead.
};

/// `wanted` are the sizes that the user asked for. `callee` needs a candidate call.
Finding try_out(const Callee& callee, TrialRunner& runner, const std::vector<Size>& wanted);

}  // namespace photofinish::user
