#include "app/gpu/launches.hpp"

#include "operators/shapes.hpp"

namespace photofinish::gpu {
namespace {

Launch describe(const cudaKernelNodeParams& kernel) {
  const std::array block{static_cast<int>(kernel.blockDim.x), static_cast<int>(kernel.blockDim.y),
                         static_cast<int>(kernel.blockDim.z)};
  const int threads = block[0] * block[1] * block[2];
  cudaFuncAttributes needs{};
  check(cudaFuncGetAttributes(&needs, kernel.func));
  int resident_blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, kernel.func, threads,
                                                      kernel.sharedMemBytes));
  return with_occupancy({.grid = {kernel.gridDim.x, kernel.gridDim.y, kernel.gridDim.z},
                         .block = block,
                         .registers = needs.numRegs,
                         .shared_bytes = needs.sharedSizeBytes + kernel.sharedMemBytes,
                         .local_bytes = needs.localSizeBytes},
                        resident_blocks);
}

}  // namespace

int card_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

Launch with_occupancy(Launch launch, int resident_blocks) {
  const int threads = launch.block[0] * launch.block[1] * launch.block[2];
  const double lanes = round_up(threads, card_attribute(cudaDevAttrWarpSize));
  launch.occupancy = resident_blocks * lanes / card_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  launch.idle_lanes = 1 - threads / lanes;
  return launch;
}

std::vector<Launch> launches_of(cudaStream_t stream, const std::function<void()>& enqueue) {
  const Graph graph = capture(stream, enqueue);
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph.get(), nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
  std::vector<Launch> launches;
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeKernel) continue;
    cudaKernelNodeParams kernel{};
    check(cudaGraphKernelNodeGetParams(node, &kernel));
    launches.push_back(describe(kernel));
  }
  return launches;
}

}  // namespace photofinish::gpu
