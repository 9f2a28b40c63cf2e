// Covering a rectangle with blocks. A grid is at most 65,535 blocks high, so a taller one continues in z.
#pragma once

#include <cuda_runtime.h>

#include "operators/shapes.hpp"
#include "photofinish/launch.hpp"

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

inline int multiprocessor_count() {
  int device = 0;
  int count = 1;
  // A failure stays pending, for the caller's cudaGetLastError().
  if (cudaGetDevice(&device) == cudaSuccess) {
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
  }
  return count;
}

/// Above 48 KiB, a kernel has to ask for its shared memory.
template <class Kernel>
[[nodiscard]] bool allow_shared_bytes(Kernel kernel, int bytes) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) == cudaSuccess;
}

HOST_DEVICE bool is_aligned(const void* pointer, int bytes) {
  return reinterpret_cast<size_t>(pointer) % bytes == 0;
}

}  // namespace photofinish::kernels
