// CUB is all templates, so its row is compiled here with the kernels.
#include <cub/device/device_reduce.cuh>
#include <stdexcept>

#include "kernels/arrays/arrays.hpp"

namespace photofinish::kernels {
namespace {

/// Without work space, it only sets the size that it needs.
void sum(const float* in, void* space, std::size_t& space_bytes, float* out, int n, Stream stream) {
  const cudaError_t status = cub::DeviceReduce::Sum(space, space_bytes, in, out, n, stream);
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

std::size_t reduce_cub_bytes(int n) {
  std::size_t bytes = 0;
  sum(nullptr, nullptr, bytes, nullptr, n, nullptr);
  return bytes;
}

void reduce_cub(const float* in, std::byte* space, std::size_t space_bytes, float* out, int n,
                Stream stream) {
  sum(in, space, space_bytes, out, n, stream);
}

}  // namespace photofinish::kernels
