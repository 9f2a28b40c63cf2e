// What a call launches, found by capturing it: nothing runs, and no profiler is needed.
#pragma once

#include <vector>

#include "app/machine/gpu/cuda.hpp"
#include "app/record/record.hpp"

namespace photofinish::gpu {

std::vector<Launch> launches_of(cudaStream_t stream, const std::function<void()>& enqueue);

}  // namespace photofinish::gpu
