#include "app/engine/3_checks/first_calls.hpp"

#include <algorithm>

#include "app/engine/4_timing/alternatives.hpp"
#include "app/engine/4_timing/timer_choice.hpp"
#include "app/engine/5_results/saved_files.hpp"
#include "app/machine/profiler.hpp"

namespace photofinish {
namespace {

/// Returns the call's time by the host's clock.
double checked_call(VariantRun& run, OutputFill fill, bool keep_scratch = false) {
  const Call call = run.arena->reset_first_set(run.prepared.target, fill, keep_scratch);
  double call_ns = 0;
  in_profiler_range(run.result.label(), [&] { call_ns = run.call_once(call); });
  if (const auto& folder = run.race.conditions.save_folder; folder && !run.variant.users_code)
    save_outputs(*folder, run.variant.file_stem, run.race.loaded.declared,
                 run.arena->outcome(run.prepared).outputs);
  run.accuracy = run.arena->inspect(run.prepared, 1);
  return call_ns;
}

/// Screening passed on a poisoned output. But a timed call finds the previous answer there, and a variant
/// that then skipped work would be timed too fast.
double checked_call_after_an_answer(VariantRun& run) {
  const bool has_scratch = run.prepared.scratch_bytes > 0;  // It too keeps the last call's data.
  if (has_scratch) static_cast<void>(run.call_once(run.arena->reset_first_set(run.prepared.target)));
  try {
    return checked_call(run, spoil, has_scratch);
  } catch (const WrongAnswer& error) {
    throw WrongAnswer(
        std::string(
            "right at first, but not when its output held an earlier answer with a few values changed: ") +
        error.what() + ". A call must write every output, whatever it finds there or in scratch memory");
  }
}

}  // namespace

void check_and_make_timer(VariantRun& run) {
  const Variant& variant = run.variant;
  double first_call_ns = 0;
  run.check_with_fallback([&] {
    first_call_ns = variant.users_code ? checked_call_after_an_answer(run) : checked_call(run, poison);
  });
  run.kernel.demand = {
      .call_ns = first_call_ns, .restore_ns = run.arena->restore_ns(), .side = variant.side()};
  if (variant.on_gpu && (variant.block || variant.users_code) && variant.capture == Capture::allowed &&
      !run.prepared.works_on_host) {
    const DeadlineScope watched = run.deadline(first_call_ns, true);
    run.result.launches = run.card->launches(run.prepared.call, run.arena->call_on(0, run.prepared.target));
  }
  if (run.race.conditions.profile)
    return run.skip(Skip::profiled, "right answer; called once, for the profiler, and not timed");

  if (run.prepared.alternatives.size() > 1 && !run.fell_back)
    run.startup_ns += choose_alternative(run, [&] { checked_call(run, poison); });
  choose_timer(run);
  run.startup_ns += std::max(0.0, first_call_ns - run.kernel.demand.call_ns);
}

}  // namespace photofinish
