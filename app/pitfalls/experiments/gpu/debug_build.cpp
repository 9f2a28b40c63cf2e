// Symptom: The kernel is many times slower than everybody else's.
//
// Why: nvcc -G, which Debug configurations often set, turns off the optimisation of device code. The two
// kernels here are one source, compiled twice. Time a release build; for source lines in a profiler,
// -lineinfo costs nothing.
#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {

Findings debug_build(OpenMachine& machine) {
  const Bench bench(machine);
  cudaStream_t stream = bench.stream;
  constexpr int size = 1000;
  constexpr auto rows = kernels::Neighbours::along_a_row;
  const Product product(size);
  const float* a = product.a.data();
  const float* b = product.b.data();
  float* c = product.c.data();
  const Estimate wrong = bench.kernel_ns([&] {
    // [wrong]
    kernels::debug_product(a, b, c, size, stream);  // nvcc -G
    // [end]
  });
  const Estimate right = bench.kernel_ns([&] {
    // [right]
    kernels::plain_product(a, b, c, size, rows, stream);  // nvcc -lineinfo
    // [end]
  });
  return {measured("1000×1000 product, with -G", wrong), measured("without", right)};
}

}  // namespace photofinish::pitfalls
