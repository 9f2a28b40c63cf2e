// What a call launches, found by capturing it: nothing runs, and no profiler is needed.
#pragma once

#include <vector>

#include "app/gpu/cuda.hpp"
#include "app/record/record.hpp"

namespace photofinish::gpu {

int card_attribute(cudaDeviceAttr attribute);

/// Fills in the occupancy and the idle lanes, from the blocks that a multiprocessor holds at once.
Launch with_occupancy(Launch launch, int resident_blocks);

/// For kernels that are launched through the CUDA runtime.
std::vector<Launch> launches_of(cudaStream_t stream, const std::function<void()>& enqueue);

}  // namespace photofinish::gpu
