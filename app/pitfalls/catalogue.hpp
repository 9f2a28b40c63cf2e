// Every pitfall, with the rule for its verdict.
#pragma once

#include "app/pitfalls/experiment.hpp"

namespace photofinish::pitfalls {

/// Which way the mistake moves the reading.
enum class Reads : std::uint8_t { low, high };

using Experiment = Findings(OpenMachine&);  ///< May throw Unavailable.

struct Pitfall {
  std::string name;
  Reads reads;
  double least_factor;
  bool needs_gpu;
  Experiment* run;
  std::vector<std::string> hidden_by;  ///< Environment variables that can hide it.
};

const std::vector<Pitfall>& catalogue();

using ChildPart = std::vector<double>(int device);

/// What runs in a process of its own, by name.
const std::map<std::string, ChildPart*>& child_parts();

Experiment no_sync, sync_before_launch, memcpy_as_sync, cold_start, failed_launch, block_size,
    launch_overhead, launch_queue, launch_blocking, timers, wrong_stream, warm_cache, ignored_transfers,
    pageable_memory, weak_baseline, tf32, zero_inputs, debug_build, cpu_clock, dead_code, first_touch;

ChildPart start_cold, start_in_background, time_launches;

}  // namespace photofinish::pitfalls
