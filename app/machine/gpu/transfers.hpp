// End-to-end time: the host's clock around upload, kernel and download.
#pragma once

#include "app/machine/card_side.hpp"
#include "app/machine/gpu/cuda.hpp"

namespace photofinish::gpu {

std::unique_ptr<Transfers> make_transfers(std::span<const Transfer> buffers, HostMemory memory,
                                          std::size_t rotation_bytes, cudaStream_t stream);

}  // namespace photofinish::gpu
