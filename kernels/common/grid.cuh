// Covering a rectangle with blocks. A grid is at most 65,535 blocks high, so a taller one continues in z.
#pragma once

#include <cuda_runtime.h>

#include "kernels/common/card_size.hpp"
#include "operators/shapes.hpp"
#include "photofinish/launch.hpp"

/// Lets a kernel read a large parameter where it lies, without a copy of its own. Pascal has to make that
/// copy.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

namespace photofinish::kernels {

inline constexpr int warp_size = 32;
inline constexpr int max_block_threads = 1024;
inline constexpr unsigned whole_warp = 0xffffffff;

inline dim3 grid_covering(int columns, int rows, Block covered_by_one) {
  constexpr int max_height = 65535;
  const int height = ceil_div(rows, covered_by_one.y);
  const int layers = ceil_div(height, max_height);
  return dim3(ceil_div(columns, covered_by_one.x), ceil_div(height, layers), layers);
}

inline dim3 threads_of(Block block) { return dim3(block.x, block.y); }

/// This block's row in a grid from grid_covering().
__device__ inline int block_row() { return blockIdx.z * gridDim.y + blockIdx.y; }

inline int attribute_of_card(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 1;
  // A failure stays pending, for the caller's cudaGetLastError().
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

inline int multiprocessor_count() { return attribute_of_card(cudaDevAttrMultiProcessorCount); }

/// Whether a thread for each output would leave much of the card idle. More work for each then only takes
/// longer.
inline bool has_threads_to_spare(std::size_t outputs, double share_of_card = 0.25) {
  return outputs <=
         share_of_card * multiprocessor_count() * attribute_of_card(cudaDevAttrMaxThreadsPerMultiProcessor);
}

inline CardSize card_size() {
  return {multiprocessor_count(), attribute_of_card(cudaDevAttrMaxSharedMemoryPerBlockOptin),
          attribute_of_card(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          attribute_of_card(cudaDevAttrReservedSharedMemoryPerBlock)};
}

/// Above 48 KiB, a kernel has to ask for its shared memory.
template <class Kernel>
[[nodiscard]] bool allow_shared_bytes(Kernel kernel, int bytes) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) == cudaSuccess;
}

/// The __CUDA_ARCH__ of the code that this card runs for a kernel.
template <class Kernel>
int compiled_architecture(Kernel kernel) {
  cudaFuncAttributes compiled{};
  cudaFuncGetAttributes(&compiled, kernel);
  return 10 * compiled.ptxVersion;
}

/// False for mapped host memory, which a kernel reads across the bus.
inline bool is_on_card(const void* pointer) {
  cudaPointerAttributes memory{};
  cudaPointerGetAttributes(&memory, pointer);
  return memory.type == cudaMemoryTypeDevice;
}

HOST_DEVICE bool is_aligned(const void* pointer, int bytes) {
  return reinterpret_cast<size_t>(pointer) % bytes == 0;
}

}  // namespace photofinish::kernels
