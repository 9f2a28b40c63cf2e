#include "app/engine/race.hpp"

#include <algorithm>

#include "app/engine/2_buffers/prepared_variants.hpp"
#include "app/engine/3_checks/earned_times.hpp"
#include "app/engine/4_timing/admission.hpp"
#include "app/engine/4_timing/calibration.hpp"
#include "app/engine/4_timing/rounds.hpp"
#include "app/engine/4_timing/tuning.hpp"
#include "app/engine/5_results/results.hpp"
#include "app/engine/frames/pace.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

void add_transfers(PreparedVariants& prepared_variants) {
  const std::span<VariantRun> runs = prepared_variants.runs();
  for (VariantRun& run : runs) {
    if (!run.variant.on_gpu) continue;
    run.attempt([&] { prepared_variants.host_of(run).add_series(run, may_be_fastest(run, runs, 1.5)); });
  }
}

std::vector<KeptOutput> outputs_of(std::span<VariantRun> runs) {
  std::vector<KeptOutput> outputs;
  for (VariantRun& run : runs) {
    KeptOutput& kept =
        outputs.emplace_back(KeptOutput{.fell_back = run.fell_back, .alternative = run.alternative});
    run.attempt([&] {
      static_cast<void>(run.call_once(run.arena->reset_first_set(run.prepared.target)));
      run.arena->inspect(run.prepared, 1);
      kept.bytes = run.arena->outcome(run.prepared).outputs.at(run.race.loaded.declared.first_output());
    });
  }
  return outputs;
}

}  // namespace

RaceResult race(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                const Conditions& conditions, Observer& observer) {
  const RaceContext context{loaded, conditions, observer};
  PreparedVariants prepared_variants(loaded, variants, sides, conditions, observer);
  const std::span<VariantRun> runs = prepared_variants.runs();
  for (VariantRun& run : runs) {
    if (!run.variant.users_code) run.attempt([&] { try_small_cases(run); });
  }
  leave_out_the_hopeless(runs, conditions.stopping);
  prepared_variants.check();
  hold_heats(runs);
  if (conditions.transfers) add_transfers(prepared_variants);
  allot_time(runs, conditions.stopping);

  const Surroundings seen = run_rounds(runs, context, sides.cpu);
  if (conditions.fps) run_at_a_pace(runs, *conditions.fps);
  RaceResult result{.gpu_shared = seen.gpu_shared};
  if (conditions.is_stage) result.outputs = outputs_of(runs);
  if (!seen.yardstick_ns.empty()) result.cpu_yardstick_ns = estimate_median(seen.yardstick_ns);
  for (VariantRun& run : runs) {
    HostTransfers& host = prepared_variants.host_of(run);
    if (host.refusal()) result.memory_refusal = host.refusal();
    if (run.moves_data && result.transfers.empty())
      run.attempt([&] { result.transfers = host.time_each_way(run); });
  }
  check_times_are_earned(runs);
  result.variants = summarise(runs, conditions.baseline);
  prepared_variants.release();
  return result;
}

}  // namespace photofinish
