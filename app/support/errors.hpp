// The ways in which work ends early. Anything else that a variant throws makes it `failed`.
#pragma once

#include <stdexcept>

namespace photofinish {

/// Bad usage or input. The message is one line, with the cause and the fix. Exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Something cannot run here, or on this case, and is `skipped`.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A variant's output did not pass the check, and it is `wrong`.
struct WrongAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace photofinish
