#include "app/machine/gpu/npp/context.hpp"

#include <fmt/format.h>

#include <limits>

#include "app/machine/card.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::gpu {

void check_npp(NppStatus status, const std::source_location& where) {
  if (status != NPP_SUCCESS) throw CudaError(fmt::format("NPP status {}", static_cast<int>(status)), where);
}

NppStreamContext npp_context(std::size_t largest_bytes, Stream stream) {
  if (largest_bytes > std::numeric_limits<int>::max())
    throw Unavailable("NPP's sizes are 32-bit, and the image is larger");
  NppStreamContext context{.hStream = stream};
  cudaDeviceProp card{};
  check(cudaGetDevice(&context.nCudaDeviceId));
  check(cudaGetDeviceProperties(&card, context.nCudaDeviceId));
  // Told of a stream that waits for the default one, NPP 13.0 gives the ends of the rows to streams of its
  // own, and the next call then does not wait for them.
  context.nStreamFlags = cudaStreamNonBlocking;
  context.nMultiProcessorCount = card.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
  context.nSharedMemPerBlock = card.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = card.major;
  context.nCudaDevAttrComputeCapabilityMinor = card.minor;
  return context;
}

std::string npp_version() {
  const NppLibraryVersion* version = nppGetLibVersion();
  return fmt::format("{}.{}.{}", version->major, version->minor, version->build);
}

}  // namespace photofinish::gpu
