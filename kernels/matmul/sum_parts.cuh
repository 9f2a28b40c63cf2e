// Adds up the parts of a split K, in a fixed order: atomic additions would give another result in each run.
#pragma once

#include "kernels/matmul/schedule.cuh"

namespace photofinish::kernels {

/// A sink puts finished sums into the matrix `c`, after a last step for each. This one has no such step.
template <class T>
struct Unchanged {
  T* c;

  __device__ __forceinline__ float finish(float sum, int /*row*/, int /*column*/) const { return sum; }
};

template <class Sink>
__global__ void add_parts(const float* __restrict__ partial_sums, int parts, Sink sink, MatmulShape shape) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, count = shape.m * shape.n;
  if (index >= count) return;
  float sum = 0;
#pragma unroll 8
  for (int part = 0; part < parts; ++part) sum += partial_sums[row_start(part, count) + index];
  sink.c[index] = std::remove_pointer_t<decltype(sink.c)>(sink.finish(sum, index / shape.n, index % shape.n));
}

template <class Sink>
void sum_parts(const float* partial_sums, Parts parts, Sink sink, MatmulShape shape, Stream stream) {
  constexpr int threads = 256;
  if (parts.count == 1) return;
  add_parts<<<ceil_div(shape.m * shape.n, threads), threads, 0, stream>>>(partial_sums, parts.count, sink,
                                                                          shape);
}

}  // namespace photofinish::kernels
