// End-to-end time: the host's clock around upload, kernel and download.
#pragma once

#include "app/gpu/cuda.hpp"
#include "app/measure/side.hpp"

namespace photofinish::gpu {

std::unique_ptr<Transfers> make_transfers(const Job& job, HostMemory memory, cudaStream_t stream);

}  // namespace photofinish::gpu
