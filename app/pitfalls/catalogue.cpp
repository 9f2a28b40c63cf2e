#include "app/pitfalls/catalogue.hpp"

#include "build.hpp"

namespace photofinish::pitfalls {

// A build without CUDA lists these, but never refers to their code.
#define ON_GPU(experiment)                            \
  true, []() -> Experiment* {                         \
    if constexpr (build::has_cuda) return experiment; \
    return nullptr;                                   \
  }()
#define ON_CPU(experiment) false, experiment

const std::vector<Pitfall>& catalogue() {
  const std::string blocking = "CUDA_LAUNCH_BLOCKING";
  static const std::vector<Pitfall> all{
      {"no-sync", Reads::low, 10, ON_GPU(no_sync), {blocking}},
      {"sync-before-launch", Reads::low, 10, ON_GPU(sync_before_launch), {blocking}},
      {"memcpy-as-sync", Reads::high, 3, ON_GPU(memcpy_as_sync), {blocking}},
      {"cold-start", Reads::high, 10, ON_GPU(cold_start), {}},
      {"failed-launch", Reads::low, 10, ON_GPU(failed_launch), {}},
      {"block-size", Reads::high, 1.15, ON_GPU(block_size), {}},
      {"launch-overhead", Reads::low, 10, ON_GPU(launch_overhead), {}},
      {"launch-queue", Reads::high, 100, ON_GPU(launch_queue), {blocking, "CUDA_SCALE_LAUNCH_QUEUES"}},
      {"launch-blocking", Reads::low, 10, ON_GPU(launch_blocking), {}},
      {"timers", Reads::high, 1.5, ON_GPU(timers), {blocking}},
      {"wrong-stream", Reads::low, 3, ON_GPU(wrong_stream), {blocking, "CUDA_DEVICE_MAX_CONNECTIONS"}},
      {"warm-cache", Reads::high, 1.2, ON_GPU(warm_cache), {}},
      {"ignored-transfers", Reads::high, 3, ON_GPU(ignored_transfers), {}},
      {"pageable-memory", Reads::low, 1.2, ON_GPU(pageable_memory), {}},
      {"weak-baseline", Reads::high, 5, ON_GPU(weak_baseline), {"OMP_THREAD_LIMIT"}},
      {"tf32", Reads::high, 1.3, ON_GPU(tf32), {"NVIDIA_TF32_OVERRIDE"}},
      {"zero-inputs", Reads::high, 1.03, ON_GPU(zero_inputs), {}},
      {"debug-build", Reads::high, 2, ON_GPU(debug_build), {}},
      {"cpu-clock", Reads::high, 1.5, ON_CPU(cpu_clock), {"OMP_THREAD_LIMIT"}},
      {"dead-code", Reads::low, 100, ON_CPU(dead_code), {}},
      {"first-touch",
       Reads::high,
       1.5,
       ON_CPU(first_touch),
       {"MALLOC_PERTURB_", "MALLOC_MMAP_MAX_", "GLIBC_TUNABLES", "LD_PRELOAD"}},
  };
  return all;
}

const std::map<std::string, ChildPart*>& child_parts() {
  static const auto parts = []() -> std::map<std::string, ChildPart*> {
    if constexpr (build::has_cuda) {
      return {{"start-cold", start_cold},
              {"start-in-background", start_in_background},
              {"time-launches", time_launches}};
    }
    return {};
  }();
  return parts;
}

}  // namespace photofinish::pitfalls
