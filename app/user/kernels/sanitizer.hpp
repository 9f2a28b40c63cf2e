// A call under compute-sanitizer, which sees a stray read or a race even where the answer comes out right.
#pragma once

#include <map>
#include <vector>

#include "app/user/errands.hpp"
#include "app/user/kernels/kernel_launch.hpp"

namespace photofinish::user {

/// Throws a UsageError if there is none on PATH.
void require_sanitizer();

struct SanitizerReport {
  bool ran = true;
  std::string text;      ///< Its first finding, or why it did not run. Empty if all is well.
  bool is_race = false;  ///< A kernel bug, however it is called.
};

/// From what compute-sanitizer printed, and its status.
SanitizerReport read_sanitizer(const std::string& output, int status);

/// One call on the buffers of `laid_out`, under memcheck and then racecheck.
SanitizerReport sanitize(const RunErrand& run_errand, const KernelLaunch& launch, const LoadedCase& laid_out,
                         int device);

/// The supervisor's part of that errand, and the part of the `child` that it starts.
nlohmann::json run_sanitizers(const std::vector<std::string>& child,
                              const std::map<std::string, std::string>& settings);
void make_sanitized_call(const nlohmann::json& request);

}  // namespace photofinish::user
