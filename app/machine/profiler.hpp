#pragma once

#include <functional>
#include <string>

namespace photofinish {

/// Runs `work` inside an NVTX range, by which Nsight can pick it out. Without a profiler that costs nothing.
void in_profiler_range(const std::string& name, const std::function<void()>& work);

}  // namespace photofinish
