#include "app/engine/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/engine/admission.hpp"
#include "app/engine/first_calls.hpp"
#include "app/engine/host_ends.hpp"
#include "app/engine/pace.hpp"
#include "app/engine/results.hpp"
#include "app/engine/rounds.hpp"
#include "app/engine/tuning.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double near_best_margin = 1.5;  // A variant this close to the fastest may yet be the answer.

/// What the variants have in common that hold the case's buffers alike.
struct Lane {
  Lane(const LoadedCase& loaded, const Holding& holding, const Sides& sides, const Conditions& conditions,
       Observer& observer)
      : held(loaded, holding), context{held.loaded(), conditions, observer}, host(held.loaded(), sides.cpu) {}

  HeldCase held;
  RaceContext context;
  HostEnds host;
};

using LaneKey = std::pair<Holding, const LoadedCase*>;
using Lanes = std::map<LaneKey, Lane>;

LaneKey lane_of(const Variant& variant) { return {variant.holding, variant.own_answer.get()}; }

void set_up(VariantRun& run, const Sides& sides) {
  const Variant& variant = run.variant;
  if (variant.failure) run.retire(Status::failed, *variant.failure);
  run.attempt([&] {
    if (run.side == nullptr)
      throw Unavailable((variant.users_code ? "compiled, but not run: " : "") + sides.no_gpu_reason);
    const Target target = run.side->target(variant.block);
    const DeadlineScope watched(run.race.observer, {variant.users_code ? long_deadline_s : 0});
    run.startup_ns = wall_time_ns([&] {
      run.prepared = run.race.loaded.prepare(variant.set_up, target);
      run.side->wait();
    });
    run.result.note = run.prepared.note;
    const auto scratch_bytes = static_cast<double>(run.prepared.scratch_bytes);
    const double room =
        static_cast<double>(run.side->available_bytes()) - run.race.loaded.declared.buffer_bytes();
    if (scratch_bytes > std::max(room, 0.0))
      throw Unavailable(fmt::format("it needs {} of scratch memory, and {} is free",
                                    format_bytes(scratch_bytes), format_bytes(std::max(room, 0.0))));
  });
}

/// One arena for each side and holding, made when a variant first needs it.
class Arenas {
 public:
  Arenas(std::span<const VariantRun> runs, CacheState cache, Guards guards)
      : runs_(runs), cache_(cache), guards_(guards) {}

  Arena& of(const VariantRun& run) {
    std::size_t scratch_bytes = 0;
    for (const VariantRun& each : runs_) {
      if (each.racing() && each.side == run.side)
        scratch_bytes = std::max(scratch_bytes, each.prepared.scratch_bytes);
    }
    const std::pair key(run.side, lane_of(run.variant));
    if (!arenas_.contains(key) && !sides_in_use_.insert(run.side).second)
      earlier_memory_.push_back(run.side->set_aside());
    return arenas_.try_emplace(key, *run.side, run.race.loaded, scratch_bytes, cache_, guards_).first->second;
  }

 private:
  std::span<const VariantRun> runs_;
  CacheState cache_;
  Guards guards_;
  std::map<std::pair<const Side*, LaneKey>, Arena> arenas_;
  std::set<const Side*> sides_in_use_;
  std::vector<std::shared_ptr<void>> earlier_memory_;
};

void add_transfers(std::span<VariantRun> runs, Lanes& lanes) {
  for (VariantRun& run : runs) {
    if (!run.variant.on_gpu) continue;
    const bool near_best = std::ranges::none_of(runs, [&](const VariantRun& rival) {
      return rival.racing() && rival.variant.on_gpu &&
             rival.kernel.demand.call_ns * near_best_margin < run.kernel.demand.call_ns;
    });
    run.attempt([&] { lanes.at(lane_of(run.variant)).host.add_series(run, near_best); });
  }
}

void screen_users_code(std::span<VariantRun> runs) {
  Arenas wide(runs, CacheState::warm, Guards::wide);
  for (VariantRun& run : runs) {
    if (!run.variant.users_code) continue;
    run.race.show("screening " + run.result.label());
    run.attempt([&] { screen(run, wide.of(run)); });
  }
}

std::vector<KeptOutput> outputs_of(std::span<VariantRun> runs) {
  std::vector<KeptOutput> outputs;
  for (VariantRun& run : runs) {
    KeptOutput& kept = outputs.emplace_back(KeptOutput{.fell_back = run.fell_back});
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
  Lanes lanes;
  std::vector<VariantRun> runs;
  runs.reserve(variants.size());
  for (const Variant& variant : variants) {
    const Lane& lane = lanes
                           .try_emplace(lane_of(variant), variant.own_answer ? *variant.own_answer : loaded,
                                        variant.holding, sides, conditions, observer)
                           .first->second;
    runs.push_back({variant, lane.context, sides.of(variant.side()), variant.blank_result()});
    set_up(runs.back(), sides);
  }
  screen_users_code(runs);

  Arenas arenas(runs, conditions.profile ? CacheState::warm : conditions.cache, Guards::narrow);
  for (VariantRun& run : runs) {
    run.attempt([&] {
      run.arena = &arenas.of(run);
      if (!run.variant.users_code) try_small_cases(run);
    });
  }
  leave_out_the_hopeless(runs, conditions.stopping);
  for (VariantRun& run : runs) {
    throw_if_interrupted();
    context.show("checking " + run.result.label());
    run.attempt([&] { check_and_make_timer(run); });
  }
  hold_heats(runs);
  if (conditions.transfers) add_transfers(runs, lanes);
  allot_time(runs, conditions.stopping);

  const Surroundings seen = run_rounds(runs, context);
  if (conditions.fps) run_at_a_pace(runs, *conditions.fps);
  RaceResult result{.gpu_shared = seen.gpu_shared};
  if (conditions.keep_outputs) result.outputs = outputs_of(runs);
  if (!seen.yardstick_ns.empty()) {
    result.cpu_yardstick_ns = widened(estimate_from_rounds(seen.yardstick_ns), sides.cpu->least_margin());
    result.cpu_swing = swing_of(seen.yardstick_ns, median(seen.unevenness));
  }
  for (VariantRun& run : runs) {
    // The next run may spend all its time at either of the machine's speeds.
    if (!run.variant.on_gpu) run.kernel.least_margin = std::max(run.kernel.least_margin, result.cpu_swing);
    HostEnds& host = lanes.at(lane_of(run.variant)).host;
    if (host.refusal()) result.memory_refusal = host.refusal();
    if (run.moves_data && result.transfers.empty())
      run.attempt([&] { result.transfers = host.time_each_way(run); });
  }
  result.variants = summarise(runs, conditions.baseline);
  for (VariantRun& run : runs) run.release();
  return result;
}

}  // namespace photofinish
