// A call under compute-sanitizer, which sees a stray read or a race even where the answer comes out right.
#pragma once

#include "app/user/kernels/kernel_launch.hpp"

namespace photofinish::user {

/// Throws a UsageError if there is none on PATH.
void require_sanitizer();

struct SanitizerReport {
  bool ran = true;
  std::string text;  ///< Its first finding, or why it did not run. Empty if all is well.
};

/// From what compute-sanitizer printed, and its status.
SanitizerReport read_sanitizer(const std::string& output, int status);

/// Starts this program again under memcheck and then racecheck, for one call on the buffers of `held`.
/// `folder` is the run's, in which a second time of asking finds the answer.
SanitizerReport sanitize(const KernelLaunch& launch, const LoadedCase& held, int device,
                         const std::filesystem::path& folder);

/// What that second process does.
void make_sanitized_call(const std::filesystem::path& job);

}  // namespace photofinish::user
