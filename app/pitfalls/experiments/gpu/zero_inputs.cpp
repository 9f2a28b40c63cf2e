// Symptom: A benchmark on zeroed buffers is faster than the same call on real data.
//
// Why: Bits that never change draw less power. Under a heavy load a card lowers its clock to stay within its
// power limit, and on zeros it does not have to. Time with data like the real data, for long enough that the
// clock settles.
#include "app/machine/gpu/cublas.hpp"
#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/random_matrix.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::pitfalls {

Findings zero_inputs(OpenMachine& machine) {
  const Bench bench(machine);
  if (std::stoi(bench.card.compute_capability) < 8)
    throw Unavailable("needs a card with bf16, of compute capability 8.0 or later");
  cudaStream_t stream = bench.stream;
  constexpr int n = 8192;
  constexpr MatmulShape shape{n, n, n};
  const DeviceBuffer<Bfloat16> c(row_start(n, n));
  // [wrong]
  const DeviceBuffer<Bfloat16> zeros(c.size());
  check(cudaMemsetAsync(zeros.data(), 0, zeros.span().size_bytes(), stream));
  // [end]
  // [right]
  const auto random = gpu::upload<Bfloat16>(random_matrix<Bfloat16>(n, n, seed, 0), stream);
  // [end]
  const gpu::Cublas cublas(stream);
  const auto rate_for = [&](double duration_ns, const DeviceBuffer<Bfloat16>& input) {
    throw_if_interrupted();
    const double start = wall_ns();
    double products = 0;
    while (wall_ns() - start < duration_ns) {
      for (int i = 0; i < 8; ++i, ++products) cublas.multiply(input.data(), input.data(), c.data(), shape);
      gpu::finish(stream);
    }
    return products * shape.flops() / (wall_ns() - start) * 1e9;
  };
  const auto sustained = [&](const DeviceBuffer<Bfloat16>& input) {
    rate_for(0.7e9, input);
    return sample([&] { return rate_for(0.1e9, input); }, 9);
  };
  return {measured("8192×8192 in bf16, on zeros", sustained(zeros), "FLOP/s"),
          measured("on random values", sustained(random), "FLOP/s")};
}

}  // namespace photofinish::pitfalls
