// `photofinish explain`: one run of the program for its kernels' times, and another for their counts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish::explain {

/// `say` gets a line before each run. Throws a UsageError if the command cannot be started, or launches no
/// kernel. `interruption` gets the signal with which the user ended it, if any.
Record explain_program(const std::vector<std::string>& command,
                       const std::function<void(const std::string&)>& say, int& interruption);

}  // namespace photofinish::explain
