#include "app/record/sanity.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace photofinish {
namespace {

constexpr std::size_t most_cases = 10'000, most_variants = 10'000, most_turns = 1000;

bool positive(double value) { return value > 1e-30 && value < 1e30; }

bool sound(const Estimate& estimate) {
  return positive(estimate.ci95[0]) && estimate.ci95[0] <= estimate.median &&
         estimate.median <= estimate.ci95[1] && positive(estimate.ci95[1]);
}

bool sound(const Peaks& peaks);

template <class T>
bool sound(const std::optional<T>& value) {
  return !value || sound(*value);
}

bool sound(const Peaks& peaks) {
  return sound(peaks.fma_flop_per_s) && sound(peaks.fp64_flop_per_s) && sound(peaks.tensor_flop_per_s) &&
         sound(peaks.empty_call_ns);
}

bool sound_figures(const Timing& timing) {
  return sound(timing.time_ns) && sound(timing.host_ns) && sound(timing.kernel_ns) && sound(timing.speedup) &&
         sound(timing.stream_frames_per_s) && sound(timing.frame_ns) && positive(timing.ceiling.fraction) &&
         positive(timing.ceiling.peak_flop_per_s.value_or(1)) &&
         positive(1 + timing.startup_ns.value_or(0)) && positive(timing.decode_ns.value_or(1));
}

/// Every variant takes part in the last round, so that any two can be paired.
bool sound_turns(const std::vector<Turn>& turns, std::optional<int>& last_round) {
  if (turns.empty() || turns.size() > most_turns) return false;
  if (!last_round) last_round = turns.back().round;
  return last_round == turns.back().round && std::ranges::is_sorted(turns, {}, &Turn::round) &&
         std::ranges::all_of(turns, [](const Turn& turn) {
           return !turn.samples_ns.empty() && std::ranges::all_of(turn.samples_ns, positive);
         });
}

bool sound_turns(const Timing& timing, std::optional<int>& last_round) {
  const auto sound_latency = [&](const std::optional<Latency>& time) {
    return !time || !time->turns || sound_turns(*time->turns, last_round);
  };
  const auto sound_route = [&](const Route& route) {
    return sound(route.end_to_end_ns) && sound(route.end_to_end_speedup) &&
           sound_latency(route.end_to_end_ns);
  };
  return sound_turns(timing.turns, last_round) && std::ranges::all_of(timing.routes, sound_route) &&
         std::ranges::all_of(timing.stages.value_or(std::vector<StageTime>()), positive,
                             &StageTime::time_ns) &&
         (timing.paced ? positive(timing.paced->fps) : !timing.streams) && sound_latency(timing.host_ns);
}

bool sound_warp(const WarpAccess& warp) {
  const auto is_a_lane = [](int lane) { return lane < warp_threads; };
  return !warp.lanes.empty() && warp.lanes.size() <= warp_threads &&
         warp.lanes.size() == warp.offsets.size() && std::ranges::all_of(warp.lanes, is_a_lane) &&
         warp.bytes >= 1 && warp.bytes <= sector_bytes &&
         std::ranges::max(warp.offsets) < std::uint64_t{1} << 60;
}

bool sound_causes(const Explanation& explanation) {
  return std::ranges::all_of(explanation.causes.value_or(std::vector<Cause>()), [](const Cause& cause) {
    return positive(cause.cost_ns) && (!cause.warp || sound_warp(*cause.warp));
  });
}

bool sound_kernels(const ExplainedProgram& program) {
  return std::ranges::all_of(program.kernels, [&](const ExplainedKernel& kernel) {
    return positive(program.kernels_ns) && positive(kernel.time_ns) && positive(kernel.total_ns) &&
           positive(1 + kernel.bytes.value_or(0)) && positive(1 + kernel.ceiling.value_or(0)) &&
           sound_causes(kernel);
  });
}

std::optional<std::string> impossibility_in(const CaseResult& result) {
  const bool sound_transfers = std::ranges::all_of(result.transfers, [](const TransferTimes& times) {
    return sound(times.upload_ns) && sound(times.download_ns) && sound(times.both_ways_ns);
  });
  if (!positive(result.work.bytes) || !positive(1 + result.work.flops) || result.work.frames.value_or(1) < 1)
    return "/work is impossible";
  if (!sound(result.cpu_copy_ns) || !sound(result.gpu_copy_ns) || !sound(result.cpu_yardstick_ns) ||
      !sound_transfers)
    return " has an impossible time for a copy";
  if (const auto& frames = result.frames;
      frames && (!sound(frames->decode_ns) || !sound(frames->decode_together_ns) || frames->threads < 1))
    return "/frames is impossible";
  if (result.variants.size() > most_variants) return " has too many variants";
  std::optional<int> last_round;
  for (std::size_t i = 0; i < result.variants.size(); ++i) {
    const std::optional<Timing>& timing = result.variants[i].timing;
    if ((timing && !sound_figures(*timing)) || !sound_causes(result.variants[i].explanation))
      return fmt::format("/variants/{} has an impossible figure", i);
    if (const auto& change = result.variants[i].change;
        change && !(sound(change->time) && sound(change->with_host)))
      return fmt::format("/variants/{}/change is impossible", i);
    if (timing && !sound_turns(*timing, last_round))
      return fmt::format("/variants/{}/turns are impossible", i);
  }
  return std::nullopt;
}

bool sound_stretches(const std::vector<Stretch>& stretches) {
  constexpr double years_ns = 1e17;
  return std::ranges::all_of(stretches, [](Stretch each) {
    return -years_ns < each[0] && each[0] <= each[1] && each[1] < years_ns;
  });
}

bool sound_tracks(const std::vector<Track>& tracks) {
  return std::ranges::all_of(tracks, sound_stretches, &Track::stretches_ns);
}

bool sound_timelines(const ProgramCheck& check) {
  return sound_stretches({{0, check.run_ns}}) && sound_tracks(check.timeline) &&
         std::ranges::all_of(check.intervals, sound_stretches, &TimedInterval::repeats_ns) &&
         std::ranges::all_of(check.findings, [](const CheckFinding& each) {
           return !each.close_up ||
                  (sound_stretches({each.close_up->reading_ns}) && sound_tracks(each.close_up->timeline));
         });
}

}  // namespace

std::optional<std::string> impossibility_in(const Record& record) {
  const Machine& machine = record.machine;
  if (!sound(machine.cpu.peaks) || (machine.gpu && !sound(machine.gpu->peaks)))
    return "/machine has an impossible peak";
  if (record.check && !sound_timelines(*record.check)) return "/check has an impossible timeline";
  if (record.explain && !sound_kernels(*record.explain)) return "/explain has an impossible figure";
  if (record.cases.size() > most_cases) return "it has too many cases";
  for (std::size_t i = 0; i < record.cases.size(); ++i) {
    if (const auto fault = impossibility_in(record.cases[i])) return fmt::format("/cases/{}{}", i, *fault);
  }
  return std::nullopt;
}

}  // namespace photofinish
