// The memory ceiling: 16 bytes an access, and all of a thread's loads in flight before its first store.
#include "kernels/common/grid.cuh"
#include "kernels/probes/probes.hpp"

namespace photofinish::kernels {
namespace {

constexpr int threads = 256;
constexpr int loads_in_flight = 2;

__device__ __forceinline__ void copy_vectors(const std::byte* from, std::byte* to, size_t bytes) {
  const size_t vectors = bytes / sizeof(uint4);
  const size_t first = static_cast<size_t>(blockIdx.x) * threads * loads_in_flight + threadIdx.x;
  uint4 held[loads_in_flight];
#pragma unroll
  for (int i = 0; i < loads_in_flight; ++i) {
    if (first + i * threads < vectors) held[i] = reinterpret_cast<const uint4*>(from)[first + i * threads];
  }
#pragma unroll
  for (int i = 0; i < loads_in_flight; ++i) {
    if (first + i * threads < vectors) reinterpret_cast<uint4*>(to)[first + i * threads] = held[i];
  }
  if (first < bytes % sizeof(uint4)) to[bytes - 1 - first] = from[bytes - 1 - first];
}

__global__ void __launch_bounds__(threads) copy_once(const std::byte* from, std::byte* to, size_t bytes) {
  copy_vectors(from, to, bytes);
}

__global__ void __launch_bounds__(threads)
    copy_often(const std::byte* from, std::byte* first, size_t bytes, size_t stride) {
  copy_vectors(from, first + blockIdx.y * stride, bytes);
}

unsigned blocks_for(size_t bytes) { return ceil_div(bytes, sizeof(uint4) * threads * loads_in_flight); }

}  // namespace

void copy_bytes(const std::byte* from, std::byte* to, size_t bytes, Stream stream) {
  copy_once<<<blocks_for(bytes), threads, 0, stream>>>(from, to, bytes);
}

void replicate(const std::byte* from, size_t bytes, std::byte* first, size_t stride, int copies,
               Stream stream) {
  copy_often<<<dim3(blocks_for(bytes), copies), threads, 0, stream>>>(from, first, bytes, stride);
}

}  // namespace photofinish::kernels
