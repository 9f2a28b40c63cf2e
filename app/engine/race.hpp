// One case, from its inputs and right answer to results: check, sample, check again.
#pragma once

#include <filesystem>

#include "app/engine/1_case/loaded_case.hpp"
#include "app/engine/4_timing/schedule.hpp"
#include "app/engine/observer.hpp"
#include "app/engine/variant.hpp"
#include "app/machine/sides.hpp"

namespace photofinish {

struct Conditions {
  Stopping stopping;
  CacheState cache = CacheState::cold;
  HostMemory host_memory = HostMemory::pinned;
  std::vector<HostMemory> more_routes;
  std::optional<double> fps;
  std::optional<std::string> baseline;  ///< By default, the fastest correct CPU variant.
  std::uint64_t seed = 1;
  bool transfers = true;
  bool watches_the_machine = false;  ///< Each round times a fixed CPU job, and looks for others on the card.
  bool profile = false;              ///< One checked call of each variant, and no timing.
  std::optional<std::filesystem::path> save_folder;  ///< For each variant's output, right or wrong.
  bool is_stage = false;                             ///< A pipeline stage: its outputs are kept.
  std::optional<double> limit_percent;               ///< --fail-if-slower. Adds rounds until decided.
  bool resample_inputs = true;                       ///< False once resampling has crashed a worker.
  double later_ns = 0.3e9;  ///< Roughly what its case does after this race, for the progress bar.

  [[nodiscard]] double after_rounds_ns() const { return later_ns + (fps ? 1.5 * stopping.spend_ns() : 0); }
};

/// A correct variant's output, and which of its calls made it.
struct KeptOutput {
  std::vector<std::byte> bytes;
  bool fell_back = false;
  std::optional<std::size_t> alternative;
};

struct RaceResult {
  std::vector<VariantResult> variants;  ///< In the order given. Their ceilings are still to be filled in.
  bool gpu_shared = false;
  std::optional<std::string> memory_refusal;  ///< Why a kind of host memory has no times.
  std::optional<Estimate> cpu_yardstick_ns;
  std::vector<TransferTimes> transfers;
  std::vector<KeptOutput> outputs;  ///< Only of a stage.
};

RaceResult race(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                const Conditions& conditions, Observer& observer);

}  // namespace photofinish
