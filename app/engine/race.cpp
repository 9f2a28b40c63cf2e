#include "app/engine/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/engine/admission.hpp"
#include "app/engine/first_calls.hpp"
#include "app/engine/results.hpp"
#include "app/engine/rounds.hpp"
#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double end_to_end_weight = 0.25;
constexpr double extra_weight = 0.1;
constexpr double near_best_margin = 1.5;  // A variant this close to the fastest may yet be the answer.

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

/// One arena for each side, made when a variant first needs it.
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
    return arenas_.try_emplace(run.side, *run.side, run.race.loaded, scratch_bytes, cache_, guards_)
        .first->second;
  }

 private:
  std::span<const VariantRun> runs_;
  CacheState cache_;
  Guards guards_;
  std::map<const Side*, Arena> arenas_;
};

/// The host's ends of the transfers, in each kind of memory, made when a variant first needs them.
class HostEnds {
 public:
  HostEnds(const LoadedCase& loaded, const Side* cpu) : cpu_(cpu), in_frames_(loaded.declared.frames) {
    for (const BufferSpec& buffer : loaded.declared.buffers) {
      const bool moves = !loaded.declared.is_resident(buffer);
      const std::size_t index = buffers_.size();
      buffers_.push_back(moves ? Transfer{loaded.input(index), buffer.is_written() ? buffer.bytes() : 0}
                               : Transfer{});
      // A stream has no pause in which to restore it.
      if (!moves && buffer.role == detail::Role::in_out) in_frames_ = false;
    }
  }

  void add_series(VariantRun& run, bool with_extras) {
    const HostMemory memory = run.race.conditions.host_memory;
    run.moves_data = true;
    add(run, run.end_to_end, memory, end_to_end_weight, &Transfers::make_timer);
    if (with_extras || !run.end_to_end.timer)
      add(run, run.other_memory, other(memory), extra_weight, &Transfers::make_timer);
    if (with_extras && in_frames_)
      add(run, run.stream, HostMemory::pinned, extra_weight, &Transfers::make_stream_timer);
  }

  /// After the rounds: a buffer that the CPU has only just written is uploaded at half the speed.
  std::vector<TransferTimes> time_each_way(const VariantRun& run) {
    std::vector<TransferTimes> times;
    times.reserve(ends_.size());
    for (const auto& [memory, transfers] : ends_) {
      if (transfers) times.push_back(transfers->time_each_way(run.arena->call_on(0, run.prepared.target)));
    }
    return times;
  }

  [[nodiscard]] const std::optional<std::string>& refusal() const { return refusal_; }

 private:
  /// The CPU itself copies pageable memory, and would find a single set in its cache. The card fetches pinned
  /// memory, at the same speed either way.
  [[nodiscard]] std::size_t rotation_bytes(HostMemory memory, CacheState cache) const {
    if (memory == HostMemory::pinned || cache == CacheState::warm || cpu_ == nullptr) return 0;
    return std::min({3 * cpu_->cache_bytes(), std::size_t{1} << 30, cpu_->available_bytes() / 8});
  }

  /// Null if there is no such memory to be had, which costs only the figures that need it.
  Transfers* end_in(HostMemory memory, const VariantRun& run) {
    const auto [end, is_new] = ends_.try_emplace(memory);
    try {
      if (is_new)
        end->second =
            run.side->make_transfers(buffers_, memory, rotation_bytes(memory, run.race.conditions.cache));
    } catch (const Unavailable& error) {
      refusal_ = error.what();
    }
    return end->second.get();
  }

  void add(VariantRun& run, Series& series, HostMemory memory, double weight,
           decltype(&Transfers::make_timer) make_timer) {
    Transfers* end = end_in(memory, run);
    if (end != nullptr) series.timer = std::invoke(make_timer, end, run.arena->rotation(run.prepared));
    if (!series.timer) return;
    // Where the host's pages lie changes the speed of a transfer, and the CPU itself copies pageable ones.
    constexpr double transfers_margin = 0.03;
    series.least_margin = std::max(
        transfers_margin, memory == HostMemory::pageable && cpu_ != nullptr ? cpu_->least_margin() : 0);
    series.demand = run.kernel.demand;
    series.demand.batch = 1;
    series.demand.counted = false;
    series.demand.weight = weight;
    calibrate(run, series);
  }

  const Side* cpu_;
  std::vector<Transfer> buffers_;
  bool in_frames_;
  std::map<HostMemory, std::unique_ptr<Transfers>> ends_;
  std::optional<std::string> refusal_;
};

void add_transfers(std::span<VariantRun> runs, HostEnds& host) {
  for (VariantRun& run : runs) {
    if (!run.variant.on_gpu) continue;
    const bool near_best = std::ranges::none_of(runs, [&](const VariantRun& rival) {
      return rival.racing() && rival.variant.on_gpu &&
             rival.kernel.demand.call_ns * near_best_margin < run.kernel.demand.call_ns;
    });
    run.attempt([&] { host.add_series(run, near_best); });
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

}  // namespace

RaceResult race(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                const Conditions& conditions, Observer& observer) {
  const RaceContext context{loaded, conditions, observer};
  HostEnds host(loaded, sides.cpu);
  std::vector<VariantRun> runs;
  runs.reserve(variants.size());
  for (const Variant& variant : variants) {
    runs.push_back({variant, context, sides.of(variant.side()), variant.blank_result()});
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
  if (conditions.transfers) add_transfers(runs, host);
  allot_time(runs, conditions.stopping);

  const Surroundings seen = run_rounds(runs, context);
  RaceResult result{.gpu_shared = seen.gpu_shared, .memory_refusal = host.refusal()};
  if (!seen.yardstick_ns.empty()) {
    result.cpu_yardstick_ns = widened(estimate_from_rounds(seen.yardstick_ns), sides.cpu->least_margin());
    result.cpu_swing = swing_of(seen.yardstick_ns);
  }
  for (VariantRun& run : runs) {
    // The next run may spend all its time at either of the machine's speeds.
    if (!run.variant.on_gpu) run.kernel.least_margin = std::max(run.kernel.least_margin, result.cpu_swing);
    if (run.moves_data && result.transfers.empty())
      run.attempt([&] { result.transfers = host.time_each_way(run); });
  }
  result.variants = summarise(runs, conditions.baseline);
  for (VariantRun& run : runs) run.release();
  return result;
}

}  // namespace photofinish
