// Runs another program, without a shell, and never leaves it or its children behind.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace photofinish {

/// As a first argument, this runs photofinish itself.
inline constexpr const char* this_program = "/proc/self/exe";

struct ProcessResult {
  int status = 0;  ///< As a shell gives it: 128 plus the number of a signal that ended it.
  bool timed_out = false;
  std::string out;
  std::string err;
};

/// `settings` go on top of this process's environment. Throws std::system_error if the program cannot start.
ProcessResult run_process(std::vector<std::string> arguments, double time_limit_s,
                          const std::map<std::string, std::string>& settings = {});

}  // namespace photofinish
