// cuDNN, cuBLAS and their like set themselves up inside a script's first operation that needs them. Most of
// that is time on the host, which CUPTI does not report.
#pragma once

#include "app/check/trace.hpp"

namespace photofinish::check {

/// For each library kernel's first launch: the span to it from the first code load since the script last used
/// the GPU or a clock. `loads` are the sorted start times of code loads.
std::vector<Span> library_starts(const Trace& trace, const std::vector<Time>& loads);

}  // namespace photofinish::check
