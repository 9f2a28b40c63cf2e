// c = a + b. Nothing is used twice, so all that counts is to keep memory busy. A load takes hundreds of
// cycles, and the card needs megabytes of them under way at once: the tuned kernel asks for 16 bytes with
// each.
#include "kernels/arrays/arrays.hpp"
#include "kernels/common/grid.cuh"

namespace photofinish::kernels {
namespace {

__global__ void add_one_each(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void add_four_each(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) {
    const float4 x = reinterpret_cast<const float4*>(a)[i];
    const float4 y = reinterpret_cast<const float4*>(b)[i];
    reinterpret_cast<float4*>(c)[i] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
  }
  const int last = n - 1 - i;  // The first few threads also take the values that fill no float4.
  if (i < n % 4) c[last] = a[last] + b[last];
}

}  // namespace

void add_naive(const float* a, const float* b, float* c, int n, Block block, Stream stream) {
  const int threads = block.x * block.y;
  add_one_each<<<ceil_div(n, threads), threads, 0, stream>>>(a, b, c, n);
}

void add_tuned(const float* a, const float* b, float* c, int n, Stream stream) {
  constexpr int threads = 256;
  add_four_each<<<ceil_div(n, 4 * threads), threads, 0, stream>>>(a, b, c, n);
}

}  // namespace photofinish::kernels
