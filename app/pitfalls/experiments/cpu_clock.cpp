// Symptom: With OpenMP the code gets no faster, or even slower, and the GPU's speedup grows with the CPU's
// cores.
//
// Why: On Linux, clock() is the processor time of all the process's threads added up, not the time that has
// passed. Use a wall clock, such as std::chrono::steady_clock or omp_get_wtime().
#include <fmt/format.h>

#include <ctime>

#include "app/pitfalls/catalogue.hpp"
#include "cpu/probes.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::pitfalls {

Findings cpu_clock(OpenMachine& machine) {
  const CpuInfo& cpu = machine.description().cpu;
  if (std::min(cpu.threads, cpu.threads_allowed) < 2) throw Unavailable("needs two threads, on two cores");
  const auto work_on_all_threads = [] { cpu::saturate_fma(8'000'000); };
  const Estimate wrong = sample([&] {
    // [wrong]
    const std::clock_t start = std::clock();
    work_on_all_threads();
    return 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    // [end]
  });
  const Estimate right = sample([&] {
    // [right]
    const double start = wall_ns();  // CLOCK_MONOTONIC
    work_on_all_threads();
    return wall_ns() - start;
    // [end]
  });
  return {measured(fmt::format("{} threads, by clock()", cpu.threads), wrong),
          measured("by the wall clock", right)};
}

}  // namespace photofinish::pitfalls
