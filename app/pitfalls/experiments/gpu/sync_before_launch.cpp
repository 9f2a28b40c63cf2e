// Symptom: The code does synchronise, and the kernel still seems to take a few microseconds.
//
// Why: A synchronise call waits for what is already in the queue. Above the launch it waits for nothing, and
// the kernel runs after the clock has stopped. It belongs in both places: before the start, so that earlier
// work is left out, and before the stop.
#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {

Findings sync_before_launch(OpenMachine& machine) {
  const Bench bench(machine);
  cudaStream_t stream = bench.stream;
  const Product product(1000);
  const Estimate wrong = sample([&] {
    gpu::finish(stream);
    // [wrong]
    const double start = wall_ns();
    check(cudaDeviceSynchronize());
    product.launch(stream);
    return wall_ns() - start;
    // [end]
  });
  const Estimate right = sample([&] {
    // [right]
    check(cudaDeviceSynchronize());
    const double start = wall_ns();
    product.launch(stream);
    check(cudaDeviceSynchronize());
    return wall_ns() - start;
    // [end]
  });
  return {measured("1000×1000 product, wait above the launch", wrong),
          measured("wait below the launch", right)};
}

}  // namespace photofinish::pitfalls
