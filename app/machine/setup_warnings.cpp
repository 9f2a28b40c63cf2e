#include "app/machine/setup_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/support/environment.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

bool unoptimised(const BuildInfo& build) {
  const auto has = [&](std::string_view flag) { return (build.flags + " ").find(flag) != std::string::npos; };
  return !(has("-O2 ") || has("-O3 ")) || has("-fsanitize") || has(" -G ");
}

/// OpenBLAS picks its kernels by the CPU's model number, and takes old ones for an unknown model.
std::optional<std::string> better_openblas_core(const Machine& machine) {
  const auto found = machine.libraries.find("openblas_core");
  if (found == machine.libraries.end()) return std::nullopt;
  const std::string core = lower_case(found->second);
  const auto among = [&](std::initializer_list<std::string_view> cores) {
    return std::ranges::count(cores, core) > 0;
  };
  const bool avx512 = among({"skylakex", "cooperlake", "sapphirerapids"});
  if (machine.cpu.simd == "AVX-512" && !avx512) return "SkylakeX";
  if (machine.cpu.simd == "AVX2" && !avx512 && !among({"haswell", "zen", "excavator"})) return "Haswell";
  return std::nullopt;
}

}  // namespace

std::vector<Warning> setup_warnings(const Machine& machine, bool times_openblas) {
  std::vector<Warning> warnings;
  if (unoptimised(machine.build)) {
    warnings.push_back({"debug-build", "This is a debug or instrumented build, so its own variants are slow",
                        "Build with cmake --preset default."});
  }
  const std::string blocking = environment("CUDA_LAUNCH_BLOCKING");
  if (machine.gpu && !blocking.empty() && blocking != "0") {
    warnings.push_back(
        {"launch-blocking", "CUDA_LAUNCH_BLOCKING makes every launch wait for its kernel", "Unset it."});
  }
  if (machine.gpu && machine.gpu->integrated == true) {
    warnings.push_back(
        {"integrated-gpu",
         "This GPU shares the CPU's memory, so there is no bus to cross, and the transfers here are copies "
         "that a program can do without",
         "Go by the speedups without transfers, and give your kernels memory from cudaHostAlloc."});
  }
  const std::string binding = lower_case(environment("OMP_PROC_BIND"));
  if (binding.empty() ? !environment("OMP_PLACES").empty() : binding != "false") {
    warnings.push_back({"bound-threads",
                        "OpenMP binds its threads, which can confine a library's own to one core",
                        "Unset OMP_PROC_BIND and OMP_PLACES."});
  }
  if (machine.cpu.threads > machine.cpu.threads_allowed) {
    warnings.push_back(
        {"too-many-threads",
         fmt::format("{} threads share {} cores", machine.cpu.threads, machine.cpu.threads_allowed),
         "Leave out --threads."});
  }
  if (const auto core = better_openblas_core(machine); core && times_openblas) {
    warnings.push_back({"library-fallback",
                        fmt::format("OpenBLAS runs its {} kernels on a CPU with {}",
                                    machine.libraries.at("openblas_core"), machine.cpu.simd),
                        fmt::format("Set OPENBLAS_CORETYPE={}, or use a newer OpenBLAS.", *core)});
  }
  return warnings;
}

}  // namespace photofinish
