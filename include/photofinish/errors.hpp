// The ways in which work ends early. Anything else that a variant throws makes its row `failed`.
#pragma once

#include <stdexcept>

namespace photofinish {

/// Bad usage or input, which ends the run with exit status 2. The message is one line: the cause and the fix.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A variant cannot run here, or on this case. Its row is `skipped`, with the message as the reason.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A variant's output did not pass the check. Its row is `wrong`, with the message as the reason.
struct WrongAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace photofinish
