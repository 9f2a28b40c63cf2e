// The sum of an array: many threads have to agree on one number.
#include <cmath>
#include <numeric>

#include "app/workloads/rows.hpp"
#include "cpu/arrays/arrays.hpp"
#include "kernels/arrays/arrays.hpp"

namespace photofinish {
namespace {

/// Rounding depends on the order of the additions, and in a long sum it would hide a value that was left out.
/// So the values are odd multiples of a step, between -1 and 1, and the step is so coarse that nothing is
/// ever rounded: a float holds 2^24 steps exactly, and a sum of n values stays within 8 √n of zero.
auto exactly_summable(int n) {
  const double steps = std::exp2(std::floor(std::log2(0x1p24 / (8 * std::sqrt(n)))));
  return [=](std::size_t, double random) { return (2 * std::floor(random * steps) + 1) / steps - 1; };
}

}  // namespace

void reduce_workload(Case& c) {
  c.summary("The sum of an array of floats; 16,777,216 of them by default");
  const int n = c.size(1 << 24);
  const auto in = c.input<float>("in", n, exactly_summable(n));
  const auto out = c.output<float>("out", 1);
  c.flops(n);
  c.tolerance(0);
  c.answer([=](Call call) { *call[out] = static_cast<float>(std::accumulate(call[in], call[in] + n, 0.0)); });

  rows::cpu_plain(
      c, [=](Call call, cpu::Threads threads) { *call[out] = cpu::reduce_plain(call[in], n, threads); });
  rows::cpu_tuned(c, [=](Call call) { *call[out] = cpu::reduce_tuned(call[in], n); });
  rows::gpu_naive(c, {256, 1}, [=](Call call) {
    kernels::reduce_naive(call[in], call[out], n, call.block, call.stream);
  }).summary("One thread, and one atomic addition, for each input");
  rows::gpu_tiled(c, {256, 1},
                  [=](Call call) { kernels::reduce_tiled(call[in], call[out], n, call.block, call.stream); });
  rows::gpu_tuned(c, [=](Setup& setup) {
    const auto parts = setup.scratch<float>(kernels::reduce_tuned_parts(n));
    return [=](Call call) { kernels::reduce_tuned(call[in], call[parts], call[out], n, call.stream); };
  });
  const auto cub = [=](Setup& setup) {
    const auto space = setup.scratch<std::byte>(kernels::reduce_cub_bytes(n));
    return [=](Call call) {
      kernels::reduce_cub(call[in], call[space], space.size(), call[out], n, call.stream);
    };
  };
  rows::gpu(c, "cub", cub).library().summary("CUB's DeviceReduce::Sum");
  c.kernel_parameters({in, out, {"n", n}});
}

}  // namespace photofinish
