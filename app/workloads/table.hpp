// A workload's table of variants. Its Problem is a Setting with the case's own parameters added, and has a
// halve() that takes away about half the work.
#pragma once

#include <algorithm>

#include "app/measure/job.hpp"
#include "app/support/errors.hpp"
#include "build.hpp"

namespace photofinish {

template <class Problem>
struct Row {
  VariantInfo info;
  std::function<Runner(const Problem&)> prepare;
};

template <class Problem>
using Table = std::vector<Row<Problem>>;

/// The variants that most workloads have.
namespace row {

inline VariantInfo cpu_serial() { return {"cpu-serial", Processor::cpu, "The plain loops, on one thread"}; }
inline VariantInfo cpu_openmp() { return {"cpu-openmp", Processor::cpu, "The same loops under OpenMP"}; }
inline VariantInfo cpu_tuned() { return {"cpu-tuned", Processor::cpu, "OpenMP, SIMD and cache blocking"}; }

inline VariantInfo gpu_naive() {
  return {"gpu-naive", Processor::gpu, "One thread for each output, global memory only", Block{32, 8}};
}

inline VariantInfo gpu_tiled(Block block = {32, 8}) {
  return {"gpu-tiled", Processor::gpu, "Shared-memory tiles", block};
}
inline VariantInfo gpu_tuned() { return {"gpu-tuned", Processor::gpu, "The best hand-written kernel"}; }

inline VariantInfo library(const char* name, Processor side, const char* summary) {
  return {.name = name, .side = side, .summary = summary, .library = true};
}

}  // namespace row

/// A build that lacks a library drops the row's lambda unused, and so never refers to what is missing.
template <bool Built, class Prepare>
auto if_built([[maybe_unused]] Prepare prepare, [[maybe_unused]] const char* reason) {
  if constexpr (Built) {
    return prepare;
  } else {
    return [reason](const auto&...) -> Runner { throw Unavailable(reason); };
  }
}

auto with_cuda(auto prepare) { return if_built<build::has_cuda>(prepare, "this build has no CUDA"); }
auto with_npp(auto prepare) {
  return if_built<build::has_npp>(prepare, "this build's CUDA toolkit has no NPP");
}

/// Halves the largest of some sizes, rounding up.
inline void halve_largest(std::initializer_list<int*> sizes) {
  int* largest = std::ranges::max(sizes, {}, [](const int* size) { return *size; });
  *largest -= *largest / 2;
}

template <class Problem>
std::vector<VariantInfo> infos_of(const Table<Problem>& table) {
  std::vector<VariantInfo> infos;
  for (const Row<Problem>& each : table) infos.push_back(each.info);
  return infos;
}

template <class Problem>
std::vector<Variant> variants_of(const Table<Problem>& table, const Problem& whole) {
  std::vector<Variant> variants;
  for (const Row<Problem>& each : table) {
    variants.push_back({each.info, [whole, prepare = each.prepare](const Setting& setting) {
                          Problem problem = whole;
                          static_cast<Setting&>(problem) = setting;
                          for (int i = 0; i < setting.halvings; ++i) problem.halve();
                          return prepare(problem);
                        }});
  }
  return variants;
}

}  // namespace photofinish
