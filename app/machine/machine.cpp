#include "app/machine/machine.hpp"

#include <cblas.h>
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <future>
#include <opencv2/core/utility.hpp>

#include "app/machine/card.hpp"
#include "app/machine/host.hpp"
#include "build.hpp"
#include "commit.hpp"
#include "cpu/probes.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

Peaks measure_peaks_of(Side& side) {
  quiet_idle_threads();
  return side.measure_peaks();
}

BuildInfo describe_build() {
  BuildInfo info{build::version, build::commit, build::type, build::compiler, build::cxx_flags};
  if (build::has_cuda) {
    info.flags += fmt::format("; nvcc {}", build::cuda_flags);
    info.toolkit = build::toolkit;
    info.gpu_architectures = build::gpu_architectures;
  }
  return info;
}

}  // namespace

Machine describe_host(int threads) {
  Machine machine{.cpu = {cpu_model(), threads, allowed_threads(), cpu::simd_target(),
                          last_level_cache_bytes(), std::nullopt, is_virtual_machine()},
                  .libraries = gpu::library_versions(),
                  .build = describe_build()};
  machine.libraries["openblas"] = openblas_get_config();
  machine.libraries["openblas_core"] = openblas_get_corename();
  machine.libraries["opencv"] = cv::getVersionString();
  if (build::has_highway) machine.libraries["highway"] = build::highway;
  return machine;
}

OpenMachine::OpenMachine(std::optional<int> threads, std::optional<int> device, bool wants_gpu)
    : threads_(threads), description_(describe_host(threads_.count())), cpu_(description_.cpu.cache_bytes) {
  description_.no_gpu_reason = "no GPU variant was asked for";
  try {
    if (device) open_card(*device);
  } catch (const Unavailable& error) {
    throw UsageError(fmt::format("--device {}: {}", device.value_or(0), error.what()));
  }
  if (wants_gpu) open_gpu();
}

void OpenMachine::open_card(int device) {
  gpu_tried_ = true;
  // The driver takes long to start, and the CPU's peaks are measured on a single core.
  std::future<void> peaks;
  if (constexpr int cores_to_spare = 4;
      description_.cpu.threads_allowed >= cores_to_spare && !description_.cpu.peaks) {
    peaks = std::async(std::launch::async, [this] {
      omp_set_num_threads(threads_.count());
      description_.cpu.peaks = cpu_.measure_peaks();
    });
  }
  gpu::Card card = gpu::open_card(device);
  gpu_ = std::move(card.side);
  description_.gpu = std::move(card.info);
  description_.no_gpu_reason.reset();
}

void OpenMachine::open_gpu() {
  try {
    if (!gpu_tried_) open_card(0);
  } catch (const Unavailable& error) {
    description_.no_gpu_reason = error.what();
  }
}

std::optional<Peaks>& OpenMachine::kept_peaks(Processor processor) {
  return processor == Processor::gpu && description_.gpu ? description_.gpu->peaks : description_.cpu.peaks;
}

const Peaks& OpenMachine::peaks(Processor processor) {
  std::optional<Peaks>& kept = kept_peaks(processor);
  if (!kept) kept = measure_peaks_of(*sides().of(processor));
  return *kept;
}

void OpenMachine::raise_peaks(Processor processor) {
  Peaks best = peaks(processor);
  const Peaks fresh = measure_peaks_of(*sides().of(processor));
  const auto raise = [](Estimate& rate, const Estimate& other) {
    rate = std::ranges::max(rate, other, {}, &Estimate::median);
  };
  raise(best.fma_flop_per_s, fresh.fma_flop_per_s);
  raise(best.fp64_flop_per_s, fresh.fp64_flop_per_s);
  if (best.tensor_flop_per_s && fresh.tensor_flop_per_s)
    raise(*best.tensor_flop_per_s, *fresh.tensor_flop_per_s);
  kept_peaks(processor) = best;
}

}  // namespace photofinish
