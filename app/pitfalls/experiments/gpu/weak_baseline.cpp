// Symptom: One kernel is said to be thousands of times faster than the CPU, and also only a few times.
//
// Why: A speedup says as much about the baseline as about the kernel. The textbook loop uses one core, no
// SIMD, and walks down the columns of B. Compare with what a CPU user would really call, and name it.
#include <cblas.h>

#include "app/pitfalls/gpu/bench.hpp"
#include "cpu/matmul/matmul.hpp"

namespace photofinish::pitfalls {

Findings weak_baseline(OpenMachine& machine) {
  const Bench bench(machine);
  constexpr int n = 512;
  const Product product(n);
  const Estimate on_gpu = bench.kernel_ns([&] { product.launch(bench.stream); });
  const std::vector<float>& a = product.host_a;
  const std::vector<float>& b = product.host_b;
  std::vector<float> c(a.size());
  Findings findings{.details = {measured("the naive GPU kernel, 512×512", on_gpu)}};
  const auto against = [&](const std::string& name, const std::function<void()>& baseline) {
    const Estimate on_cpu = sample([&] { return wall_time_ns(baseline); }, 7);
    quiet_idle_threads();
    findings.details.push_back(measured(name + ": time", on_cpu));
    findings.details.push_back(measured(name + ": speedup", ratio_of(on_cpu, on_gpu), "×"));
    return measured("against " + name, ratio_of(on_cpu, on_gpu), "×");
  };
  findings.wrong = against("the textbook loop", [&] {
    std::ranges::fill(c, 0.0F);
    // [wrong]
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
    // [end]
    keep(c);
  });
  against("cpu-serial", [&] { cpu::matmul_plain(a, b, c, product.shape, cpu::Threads::one); });
  against("cpu-openmp", [&] { cpu::matmul_plain(a, b, c, product.shape, cpu::Threads::all); });
  findings.right = against("OpenBLAS", [&] {
    // [right]
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n,  //
                1, a.data(), n, b.data(), n, 0, c.data(), n);
    // [end]
  });
  return findings;
}

}  // namespace photofinish::pitfalls
