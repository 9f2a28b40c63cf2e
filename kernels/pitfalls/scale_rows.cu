// As little work for a thread as a kernel can have: one multiplication.
#include "kernels/common/grid.cuh"
#include "kernels/pitfalls/pitfalls.hpp"

namespace photofinish::kernels {
namespace {

__global__ void scale(const float* matrix, const float* factors, float* scaled, int values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < values) scaled[i] = matrix[i] * factors[i / scaled_columns];
}

}  // namespace

void scale_rows(const float* matrix, const float* factors, float* scaled, int rows, Stream stream) {
  constexpr int threads = 256;
  const int values = rows * scaled_columns;
  scale<<<ceil_div(values, threads), threads, 0, stream>>>(matrix, factors, scaled, values);
}

}  // namespace photofinish::kernels
