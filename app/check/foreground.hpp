// Runs a command as a shell would: with this process's input, output and open files, and its own signals.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/support/child_process.hpp"

namespace photofinish::check {

struct Ending {
  int status;
  int interruption;  ///< The signal that was sent to end it, or zero.
};

/// Throws a UsageError if it cannot be started.
Ending run_in_foreground(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                         std::optional<ChildProcess::Outputs> outputs = std::nullopt);

}  // namespace photofinish::check
