#include "app/measure/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/measure/entrant.hpp"
#include "app/measure/qualifying.hpp"
#include "app/measure/results.hpp"
#include "app/measure/rounds.hpp"
#include "app/record/names.hpp"
#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

constexpr double end_to_end_weight = 0.25;
constexpr double extra_weight = 0.1;
constexpr double contender_margin = 1.5;  // A variant this close to the fastest may yet be the answer.

Entrant enter(const Variant& variant, const Sides& sides) {
  Entrant entrant{.variant = &variant,
                  .result = {.name = variant.name,
                             .side = variant.side,
                             .library = variant.library,
                             .status = Status::ok,
                             .kernel = variant.kernel}};
  if (variant.block) entrant.result.block = fmt::format("{}x{}", variant.block->x, variant.block->y);
  entrant.attempt([&] {
    const Side* side = sides.of(variant.side);
    if (side == nullptr)
      throw Unavailable((variant.screen ? "compiled, but not run: " : "") + sides.no_gpu_reason);
    const Setting setting = side->setting(variant.block);
    entrant.startup_ns = wall_time_ns([&] { entrant.runner = variant.prepare(setting); });
    entrant.result.note = entrant.runner.note;
    if (entrant.runner.launch) entrant.result.launches = {*entrant.runner.launch};
    if (variant.screen) entrant.kernel.demand.call_ns = variant.screen();
  });
  return entrant;
}

/// Owns what the entrants of a case share.
class Track {
 public:
  Track(const Job& job, const Sides& sides, const Conditions& conditions)
      : job_(job), sides_(sides), conditions_(conditions) {}

  Arena& arena(Processor processor, std::span<const Entrant> entrants) {
    std::size_t scratch_bytes = 0;
    for (const Entrant& entrant : entrants) {
      if (entrant.result.side == processor)
        scratch_bytes = std::max(scratch_bytes, entrant.runner.scratch_bytes);
    }
    const CacheState cache = conditions_.profile ? CacheState::warm : conditions_.cache;
    return arenas_.try_emplace(processor, *sides_.of(processor), job_, scratch_bytes, cache).first->second;
  }

  void add_transfers(Entrant& entrant, Series& series, HostMemory memory, double weight,
                     decltype(&Transfers::make_timer) make_timer = &Transfers::make_timer) {
    std::unique_ptr<Transfers>& transfers = transfers_[{entrant.result.side, memory}];
    if (!transfers) transfers = entrant.arena->side().make_transfers(job_, memory);
    if (!transfers) return;
    series.timer = std::invoke(make_timer, transfers, entrant.arena->rotation(entrant.runner));
    if (!series.timer) return;
    series.demand = {.call_ns = entrant.kernel.demand.call_ns,
                     .side = entrant.result.side,
                     .counted = false,
                     .weight = weight};
    calibrate(series, *entrant.arena, conditions_.stopping);
  }

  /// After the rounds: a buffer that the CPU has only just written is uploaded at half the speed.
  std::vector<TransferTimes> time_transfers(Entrant& entrant) {
    std::vector<TransferTimes> times;
    for (const auto& [key, transfers] : transfers_) {
      if (transfers) times.push_back(transfers->time_each_way(entrant.arena->operands(0, entrant.runner)));
    }
    return times;
  }

 private:
  const Job& job_;
  const Sides& sides_;
  const Conditions& conditions_;
  std::map<Processor, Arena> arenas_;
  std::map<std::pair<Processor, HostMemory>, std::unique_ptr<Transfers>> transfers_;
};

void add_transfers(std::span<Entrant> entrants, Track& track, HostMemory memory, bool frames) {
  for (Entrant& entrant : entrants) {
    throw_if_interrupted();
    const bool contender = std::ranges::none_of(entrants, [&](const Entrant& rival) {
      return rival.racing() && rival.result.side == entrant.result.side &&
             rival.kernel.demand.call_ns * contender_margin < entrant.kernel.demand.call_ns;
    });
    entrant.attempt([&] {
      track.add_transfers(entrant, entrant.end_to_end, memory, end_to_end_weight);
      if (!contender) return;
      track.add_transfers(entrant, entrant.other_memory, other(memory), extra_weight);
      if (frames)
        track.add_transfers(entrant, entrant.stream, HostMemory::pinned, extra_weight,
                            &Transfers::make_stream_timer);
    });
  }
}

}  // namespace

RaceResult race(const Job& job, const Sides& sides, const Conditions& conditions,
                const Spectator& spectator) {
  Track track(job, sides, conditions);
  std::vector<Entrant> entrants;
  entrants.reserve(job.variants.size());
  for (const Variant& variant : job.variants) entrants.push_back(enter(variant, sides));

  for (Entrant& entrant : entrants) {
    entrant.attempt([&] {
      entrant.arena = &track.arena(entrant.result.side, entrants);
      if (!entrant.variant->screen) try_small_cases(entrant, job, conditions);
    });
  }
  leave_out_the_hopeless(entrants, conditions.stopping);
  for (Entrant& entrant : entrants) {
    throw_if_interrupted();
    if (spectator.progress) spectator.progress("checking " + entrant.result.label(), 0);
    entrant.attempt([&] { qualify(entrant, conditions, spectator); });
  }
  if (conditions.transfers) add_transfers(entrants, track, conditions.host_memory, job.frames);
  allot_time(entrants, conditions.stopping);

  const bool gpu_shared = run_rounds(entrants, job, conditions, spectator);
  std::vector<TransferTimes> transfers;
  for (Entrant& entrant : entrants) {
    if (entrant.end_to_end.timer && transfers.empty())
      entrant.attempt([&] { transfers = track.time_transfers(entrant); });
  }
  return {summarise(entrants, conditions.baseline), gpu_shared, transfers};
}

}  // namespace photofinish
