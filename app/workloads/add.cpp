// c = a + b. It does so little with each byte that the GPU loses once the transfers count.
#include "app/workloads/libraries.hpp"
#include "app/workloads/rows.hpp"
#include "cpu/arrays/arrays.hpp"
#include "kernels/arrays/arrays.hpp"

namespace photofinish {

void add_workload(Case& c) {
  c.summary("The sum of two arrays of floats, c = a + b; 16,777,216 of them by default");
  const int n = c.size(1 << 24);
  const auto a = c.input<float>("a", n);
  const auto b = c.input<float>("b", n);
  const auto sum = c.output<float>("c", n);
  c.flops(n);
  c.tolerance(0);  // One addition is rounded alike everywhere.
  c.answer([=](Call call) { std::transform(call[a], call[a] + n, call[b], call[sum], std::plus()); });

  rows::cpu_plain(
      c, [=](Call call, cpu::Threads threads) { cpu::add_plain(call[a], call[b], call[sum], n, threads); });
  rows::cpu_tuned(c, [=](Call call) { cpu::add_tuned(call[a], call[b], call[sum], n); });
  rows::gpu_naive(c, {256, 1}, [=](Call call) {
    kernels::add_naive(call[a], call[b], call[sum], n, call.block, call.stream);
  });
  rows::gpu_tuned(c, [=](Call call) { kernels::add_tuned(call[a], call[b], call[sum], n, call.stream); });
  const auto cublas = [=](Setup& setup) {
    return [=, add = gpu::cublas_add(setup, n)](Call call) { add(call[a], call[b], call[sum]); };
  };
  rows::gpu(c, "cublas", cublas).library().summary("cuBLAS's cublasSgeam");
  c.kernel_parameters({a, b, sum, {"n", n}});
}

}  // namespace photofinish
