// One case, from prepared inputs to results: check, sample, check again.
#pragma once

#include "app/measure/schedule.hpp"
#include "app/measure/side.hpp"

namespace photofinish {

struct Conditions {
  Stopping stopping;
  CacheState cache = CacheState::cold;
  HostMemory host_memory = HostMemory::pinned;
  std::optional<std::string> baseline;  ///< By default, the fastest correct CPU variant.
  std::uint64_t seed = 1;
  bool transfers = true;
  bool profile = false;  ///< One checked call of each variant, and no timing.
};

/// Either may be empty.
struct Spectator {
  std::function<void(std::string_view activity, double share_done)> progress;
  std::function<void(const VariantResult&, ConstBytes output)> output;  ///< Right or wrong, before timing.
};

struct RaceResult {
  std::vector<VariantResult> variants;  ///< In the job's order. Their ceilings are still to be filled in.
  bool gpu_shared = false;
  std::vector<TransferTimes> transfers;
};

RaceResult race(const Job& job, const Sides& sides, const Conditions& conditions,
                const Spectator& spectator = {});

inline constexpr std::string_view profiled_reason =
    "right answer; called once, for the profiler, and not timed";

}  // namespace photofinish
