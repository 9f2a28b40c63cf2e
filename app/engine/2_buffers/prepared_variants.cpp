#include "app/engine/2_buffers/prepared_variants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/engine/3_checks/first_calls.hpp"
#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

BufferGroupKey group_of(const Variant& variant) { return {variant.buffer_layout, variant.own_case.get()}; }

void set_up(VariantRun& run, const Sides& sides) {
  const Variant& variant = run.variant;
  if (variant.ending) run.retire(variant.ending->status, variant.ending->reason);
  run.attempt([&] {
    if (run.side == nullptr)
      throw Unavailable((variant.users_code ? "compiled, but not run: " : "") + sides.no_gpu_reason);
    const Target target = run.side->target(variant.block);
    const DeadlineScope watched(run.race.observer, {variant.users_code ? long_deadline_s : 0});
    run.startup_ns = wall_time_ns([&] {
      run.prepared = run.race.loaded.prepare(variant.set_up, target);
      if (run.card != nullptr) run.card->wait();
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

void screen_users_code(std::vector<VariantRun>& runs) {
  Arenas wide(runs, CacheState::warm, Guards::wide);
  for (VariantRun& run : runs) {
    if (!run.variant.users_code) continue;
    run.race.show("screening " + run.result.label());
    run.attempt([&] { screen(run, wide.of(run)); });
  }
}

}  // namespace

Arena& Arenas::of(const VariantRun& run) {
  std::size_t scratch_bytes = 0;
  for (const VariantRun& each : runs_) {
    if (each.racing() && each.side == run.side)
      scratch_bytes = std::max(scratch_bytes, each.prepared.scratch_bytes);
  }
  const std::pair key(run.side, group_of(run.variant));
  if (!arenas_.contains(key) && !sides_in_use_.insert(run.side).second)
    earlier_memory_.push_back(run.side->set_aside());
  return arenas_.try_emplace(key, *run.side, run.race.loaded, scratch_bytes, cache_, guards_).first->second;
}

PreparedVariants::PreparedVariants(const LoadedCase& loaded, std::span<const Variant> variants,
                                   const Sides& sides, const Conditions& conditions, Observer& observer)
    : arenas_(runs_, conditions.profile ? CacheState::warm : conditions.cache, Guards::narrow) {
  runs_.reserve(variants.size());
  for (const Variant& variant : variants) {
    const LoadedCase& own = variant.own_case ? *variant.own_case : loaded;
    const auto group =
        groups_.try_emplace(group_of(variant), own, variant.buffer_layout, sides, conditions, observer).first;
    runs_.push_back({variant, group->second.context, sides.of(variant.side()),
                     variant.on_gpu ? sides.gpu : nullptr, variant.blank_result()});
    set_up(runs_.back(), sides);
  }
  screen_users_code(runs_);
  for (VariantRun& run : runs_) run.attempt([&] { run.arena = &arenas_.of(run); });
}

HostTransfers& PreparedVariants::host_of(const VariantRun& run) {
  return groups_.at(group_of(run.variant)).host;
}

void PreparedVariants::check() {
  for (VariantRun& run : runs_) {
    throw_if_interrupted();
    run.race.show("checking " + run.result.label());
    run.attempt([&] { check_and_make_timer(run); });
  }
}

void PreparedVariants::release() {
  for (VariantRun& run : runs_) run.release();
}

}  // namespace photofinish
