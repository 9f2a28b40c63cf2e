// The variants that every image workload has. A workload says only how to prepare each.
#pragma once

#include "app/gpu/libraries.hpp"
#include "app/workloads/image/image_case.hpp"
#include "cpu/image/image.hpp"
#include "kernels/image/image.hpp"

namespace photofinish {

template <class Problem>
struct ImageVariants {
  std::function<Runner(const Problem&, cpu::Threads)> cpu_plain;
  std::function<Runner(const Problem&)> cpu_tuned;
  const char* opencv_summary = nullptr;
  std::function<Runner(const Problem&, kernels::PlainLaunch)> gpu_plain;
  bool has_tiled = true;
  std::function<Runner(const Problem&)> gpu_tuned;
  const char* npp_summary = nullptr;
  std::function<Runner(const Problem&)> npp;
};

template <class Problem>
Table<Problem> image_table(const ImageVariants<Problem>& own) {
  const auto on_cpu = [&](cpu::Threads threads) {
    return [threads, plain = own.cpu_plain](const Problem& p) { return plain(p, threads); };
  };
  const auto on_gpu = [&](bool tiled) {
    return [tiled, plain = own.gpu_plain](const Problem& p) { return plain(p, {tiled, p.block, p.stream}); };
  };
  Table<Problem> table{{row::cpu_serial(), on_cpu(cpu::Threads::one)},
                       {row::cpu_openmp(), on_cpu(cpu::Threads::all)},
                       {row::cpu_tuned(), own.cpu_tuned},
                       {row::library("opencv", Processor::cpu, own.opencv_summary), opencv_runner},
                       {row::gpu_naive(), on_gpu(false)}};
  if (own.has_tiled) table.push_back({row::gpu_tiled(), on_gpu(true)});
  table.push_back({row::gpu_tuned(), own.gpu_tuned});
  table.push_back({row::library("npp", Processor::gpu, own.npp_summary), own.npp});
  return table;
}

}  // namespace photofinish
