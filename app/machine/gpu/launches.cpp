#include "app/machine/gpu/launches.hpp"

#include "app/machine/gpu/driver.hpp"
#include "operators/shapes.hpp"

namespace photofinish::gpu {
namespace {

/// Through the driver, which knows every kernel. The runtime knows only those that are built into this
/// program.
Launch describe_node(CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS kernel{};
  DRIVER(cuGraphKernelNodeGetParams, node, &kernel);
  if (kernel.func == nullptr) DRIVER(cuKernelGetFunction, &kernel.func, kernel.kern);
  const std::array block{static_cast<int>(kernel.blockDimX), static_cast<int>(kernel.blockDimY),
                         static_cast<int>(kernel.blockDimZ)};
  const int threads = block[0] * block[1] * block[2];
  int resident_blocks = 0;
  DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident_blocks, kernel.func, threads,
         kernel.sharedMemBytes);
  const double lanes = round_up(threads, card_attribute(cudaDevAttrWarpSize));
  const auto bytes = [&](CUfunction_attribute which) {
    return static_cast<std::uint64_t>(function_attribute(kernel.func, which));
  };
  return {.grid = {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
          .block = block,
          .registers = function_attribute(kernel.func, CU_FUNC_ATTRIBUTE_NUM_REGS),
          .shared_bytes = bytes(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + kernel.sharedMemBytes,
          .local_bytes = bytes(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          .occupancy = resident_blocks * lanes / card_attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          .idle_lanes = 1 - threads / lanes};
}

}  // namespace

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
    if (type == cudaGraphNodeTypeKernel) launches.push_back(describe_node(node));
  }
  return launches;
}

}  // namespace photofinish::gpu
