// Adds up the parts of a split K, in a fixed order: atomic additions would give another result in each run.
#pragma once

#include "kernels/common/early_launch.cuh"
#include "kernels/matmul/schedule.cuh"
#include "operators/numbers.hpp"

namespace photofinish::kernels {

/// A sink puts finished sums into the matrix `c`, after a last step for each. It is told of each row in which
/// that gave NaN. This one has no such step.
template <class T>
struct Unchanged {
  using Stored = T;
  T* c;

  __device__ __forceinline__ SumOf<T> finish(SumOf<T> sum, int /*row*/, int /*column*/) const { return sum; }
  __device__ __forceinline__ void note_nan(int /*row*/) const {}
};

template <class Sum, class Sink>
__global__ void add_parts(const Sum* partial_sums, int parts, Sink sink, MatmulShape shape) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, count = shape.m * shape.n;
  wait_for_last_kernel();
  if (index >= count) return;
  Sum sum = 0;
#pragma unroll 16
  for (int part = 0; part < parts; ++part) sum += partial_sums[row_start(part, count) + index];
  sum = sink.finish(sum, index / shape.n, index % shape.n);
  if (isnan(sum)) sink.note_nan(index / shape.n);
  sink.c[index] = typename Sink::Stored(sum);
}

template <class Sum, class Sink>
void sum_parts(const Sum* partial_sums, Parts parts, Sink sink, MatmulShape shape, Stream stream) {
  constexpr int threads = 256;
  if (parts.count == 1) return;
  launch_early(add_parts<Sum, Sink>, ceil_div(shape.m * shape.n, threads), threads, stream, partial_sums,
               parts.count, sink, shape);
}

}  // namespace photofinish::kernels
