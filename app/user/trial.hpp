// A user's code runs in a process of its own before it joins a race. A fault there ends that process's
// context, and a time limit the process, and the race goes on.
#pragma once

#include <filesystem>

#include "app/user/code.hpp"

namespace photofinish::user {

struct Trial {
  Code code;
  int device = 0;
  std::vector<ConstBytes> inputs;
  std::vector<ConstBytes> poisons;  ///< What the output holds before each call, in turn.
  double limit_s = 0;               ///< For one call.
};

struct TrialResult {
  double call_ns = 0;
  std::vector<std::string> outputs;  ///< The first, and a later one if that differed.
  std::string trespass;              ///< Such as "changed its input". Empty if it kept to its output.
};

/// Throws Unavailable if the code prints, and a std::runtime_error with the reason if it does not finish.
TrialResult try_apart(const Trial& trial);

/// The other process's part.
void run_trial(const std::filesystem::path& folder);

}  // namespace photofinish::user
