// What the GPU pitfalls share: a stream, inputs on the card, and the race's own timer.
#pragma once

#include "app/machine/gpu/cuda.hpp"
#include "app/pitfalls/catalogue.hpp"
#include "kernels/matmul/matmul.hpp"
#include "kernels/pitfalls/pitfalls.hpp"
#include "kernels/probes/probes.hpp"

namespace photofinish::pitfalls {

using gpu::check;
using gpu::DeviceBuffer;

class Bench {
 public:
  explicit Bench(OpenMachine& machine);

  /// The time of one call of `enqueue`, taken as the race takes it: events around a graph of many.
  [[nodiscard]] Estimate kernel_ns(const std::function<void()>& enqueue) const;

  const GpuInfo& card;
  CardSide& side;
  cudaStream_t stream;
};

/// A pair of events.
struct Stopwatch {
  gpu::Event started = gpu::make_event();
  gpu::Event stopped = gpu::make_event();
  cudaEvent_t start = started.get();
  cudaEvent_t stop = stopped.get();

  /// Waits for the second.
  [[nodiscard]] double elapsed_ns() const;
};

/// A square product of random matrices.
struct Product {
  explicit Product(int size);

  /// The naive kernel.
  void launch(cudaStream_t stream, Block block = {16, 16}) const;
  [[nodiscard]] std::vector<float> download() const;

  MatmulShape shape;
  std::vector<float> host_a, host_b;
  DeviceBuffer<float> a, b, c;
};

/// A matrix 16 wide, each row of which is to be multiplied by one element of a vector.
struct RowScaling {
  explicit RowScaling(int most_rows);

  void launch(int rows, cudaStream_t stream) const;

  DeviceBuffer<float> matrix, factors, scaled;
};

}  // namespace photofinish::pitfalls
