#include "app/engine/frames/frames.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <numeric>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/2_buffers/prepared_variants.hpp"
#include "app/engine/frames/pace.hpp"
#include "app/engine/pipelines/pipeline.hpp"
#include "app/machine/host_side.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "app/support/in_parallel.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/muted_stderr.hpp"

namespace photofinish {
namespace {

constexpr int fewest_passes = 8;

/// How many of the frames each variant gets: all, if there is time. A slow one still needs one for --fps.
std::vector<std::size_t> frames_for_each(std::span<const Variant> variants, const RaceResult& raced,
                                         std::size_t count, const Conditions& conditions) {
  constexpr double calls_on_a_frame = 2 * fewest_passes;  // Checks included.
  std::vector<VariantCost> costs;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const std::optional<Timing>& timing = raced.variants[i].timing;
    if (!timing) continue;
    const Route* route = timing->route(conditions.host_memory);
    const double call_ns = route != nullptr ? route->end_to_end_ns.median : timing->time_ns.median;
    costs.push_back({variants[i].side(), variants[i].named || variants[i].kernel.has_value(), call_ns,
                     call_ns * calls_on_a_frame * static_cast<double>(count)});
  }
  const std::vector<bool> admitted = admit(costs, conditions.stopping);
  std::vector<std::size_t> counts(variants.size());
  const std::size_t fewest = conditions.fps ? 1 : 0;
  for (std::size_t i = 0, timed = 0; i < variants.size(); ++i) {
    if (raced.variants[i].timing) counts[i] = admitted[timed++] ? count : fewest;
  }
  return counts;
}

std::shared_ptr<const LoadedCase> load_frame(const LoadedCase& first, std::size_t frame, Side& cpu,
                                             const Stopping& stopping, Observer& observer) {
  const DeclaredCase& declared = first.declared;
  BufferValues inputs;
  for (std::size_t i = 0; i < declared.buffers.size(); ++i)
    inputs.emplace_back(first.input(i).begin(), first.input(i).end());
  declared.frame_files->fill(frame, inputs.at(declared.frame_files->input).data());
  const auto loaded = std::make_shared<LoadedCase>(declared, std::move(inputs));
  compute_answer(*loaded, cpu, stopping, observer);
  return loaded;
}

/// For each variant, a row for each of its frames.
std::vector<Variant> rows_on_frames(const LoadedCase& first, std::span<const Variant> variants,
                                    std::span<const std::size_t> counts, const Sides& sides,
                                    const Stopping& stopping, Observer& observer) {
  const DeclaredCase& declared = first.declared;
  std::vector<std::vector<Variant>> by_variant(variants.size());
  for (std::size_t frame = 0; frame < std::ranges::max(counts); ++frame) {
    observer.progress(declared.title() + ": checking " + declared.frame_files->names[frame]);
    const std::shared_ptr<const LoadedCase> loaded = load_frame(first, frame, *sides.cpu, stopping, observer);
    std::vector<Variant> rows;
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (frame >= counts[i]) continue;
      rows.push_back(variants[i]);
      rows.back().named = true;
      rows.back().trial_hints = {};
    }
    if (!declared.stages.empty()) rows = checked_stage_by_stage(*loaded, rows, sides, observer);
    for (std::size_t i = 0, row = 0; i < variants.size(); ++i) {
      if (frame >= counts[i]) continue;
      Variant& own = by_variant[i].emplace_back(std::move(rows[row++]));
      if (!own.own_case) own.own_case = loaded;
    }
  }
  std::vector<Variant> all;
  for (std::vector<Variant>& rows : by_variant) std::ranges::move(rows, std::back_inserter(all));
  return all;
}

/// For each variant, the mean time of a frame in each pass over them all. The variants take turns, as in a
/// race.
std::vector<std::vector<double>> time_passes(std::span<FramePlayer> players) {
  std::vector<std::vector<double>> means_ns(players.size());
  const double enough_ns = wall_ns() + 1e9;
  for (int pass = 0; pass < fewest_passes || (pass < full_rounds && wall_ns() < enough_ns); ++pass) {
    for (std::size_t i = 0; i < players.size(); ++i) {
      FramePlayer& player = players[i];
      player.first().race.show("playing the frames");
      player.take_turn([&] {
        double total_ns = 0;
        for (std::size_t frame = 0; frame < player.size(); ++frame) total_ns += player.next_frame();
        means_ns[i].push_back(std::max(total_ns / static_cast<double>(player.size()), 1.0));
      });
    }
  }
  return means_ns;
}

/// What became of a variant on the stream.
struct Played {
  std::optional<Variant::Ending> ending;
  std::optional<Estimate> frame_ns;
  std::optional<Paced> paced;
  std::optional<Streams> streams;
  Accuracy accuracy;
};

std::map<std::string, Played> play(const LoadedCase& loaded, std::span<const Variant> rows, std::size_t count,
                                   const Sides& sides, Conditions conditions, Observer& observer) {
  conditions.cache = CacheState::warm;  // Each frame has its own buffers, which the others evict.
  conditions.more_routes.clear();
  conditions.save_folder.reset();
  PreparedVariants prepared_variants(loaded, rows, sides, conditions, observer);
  prepared_variants.check();
  for (VariantRun& run : prepared_variants.runs()) {
    if (run.variant.on_gpu) run.attempt([&] { prepared_variants.host_of(run).add_series(run, false); });
  }
  std::vector<FramePlayer> players = players_of(prepared_variants.runs());
  std::erase_if(players, [&](const FramePlayer& player) { return player.size() < count; });
  const std::vector<std::vector<double>> means_ns = time_passes(players);
  if (conditions.fps) run_at_a_pace(prepared_variants.runs(), *conditions.fps);

  std::map<std::string, Played> played;
  for (std::size_t i = 0; i < players.size(); ++i) {
    const VariantRun& run = players[i].first();
    if (players[i].plays()) played[run.result.label()].frame_ns = estimate_median(means_ns[i]);
  }
  std::map<std::string, std::size_t> frames_seen;
  for (const VariantRun& run : prepared_variants.runs()) {
    Played& own = played[run.result.label()];
    const std::string& frame = loaded.declared.frame_files->names[frames_seen[run.result.label()]++];
    if (run.paced) own.paced = run.paced;
    if (run.streams) own.streams = run.streams;
    own.accuracy = worst_of(own.accuracy, run.accuracy);
    if (!run.racing() && (!own.ending || own.ending->status == Status::skipped))
      own.ending = {run.result.status, fmt::format("on the frame {}: {}", frame, run.result.reason)};
  }
  prepared_variants.release();
  return played;
}

void add_to_result(const Played& played, VariantResult& result) {
  if (!result.timing) return;
  Timing& timing = *result.timing;
  static_cast<Accuracy&>(timing) = worst_of(timing, played.accuracy);
  timing.paced = played.paced;
  timing.streams = played.streams;
  timing.frame_ns = played.frame_ns;
  if (played.ending)
    result.note = (result.note ? *result.note + "; " : "") + "skipped " + played.ending->reason;
}

}  // namespace

RaceResult race_on_frames(const LoadedCase& loaded, std::size_t count, std::span<const Variant> variants,
                          const Sides& sides, const Conditions& conditions, Observer& observer) {
  Conditions unpaced = conditions;
  unpaced.later_ns = conditions.after_rounds_ns() + conditions.stopping.spend_ns();
  unpaced.fps.reset();
  RaceResult raced = race_with_stages(loaded, variants, sides, unpaced, observer);
  const std::vector<Variant> rows =
      rows_on_frames(loaded, variants, frames_for_each(variants, raced, count, conditions), sides,
                     conditions.stopping, observer);
  std::map<std::string, Played> played = play(loaded, rows, count, sides, conditions, observer);

  // Speedups may have been against a row that has now gone wrong, so the others then race again.
  std::vector<Variant> again(variants.begin(), variants.end());
  bool any_lost = false;
  for (Variant& variant : again) {
    const std::optional<Variant::Ending>& ending = played[variant.label()].ending;
    if (!ending || ending->status == Status::skipped) continue;
    variant.ending = ending;
    any_lost = true;
  }
  if (any_lost) raced = race_with_stages(loaded, again, sides, unpaced, observer);
  for (VariantResult& result : raced.variants) add_to_result(played[result.label()], result);
  return raced;
}

Frames time_decoding(const FrameFiles& files, std::size_t count) {
  const MutedStderr muted;
  // Each thread decodes files of its own. A sample is the mean time that one took.
  const auto time_with = [&](int threads) {
    const std::size_t jobs = threads == 1 ? count : round_up<std::size_t>(count, threads);
    std::vector<double> means_ns;
    const double start_ns = wall_ns();
    // A confidence interval needs several passes, so slow files get some seconds.
    const auto wants_more = [&](int passes, double seconds) {
      return std::ssize(means_ns) < passes && wall_ns() - start_ns < seconds * 1e9;
    };
    do {
      std::vector<double> times_ns(jobs);
      in_parallel(
          jobs, threads, [&](std::size_t i) { times_ns[i] = wall_time_ns([&] { files.decode(i % count); }); },
          [](std::size_t) { throw_if_interrupted(); });
      means_ns.push_back(std::reduce(times_ns.begin(), times_ns.end()) / static_cast<double>(jobs));
    } while (wants_more(fewest_for_interval, 3) || wants_more(full_rounds, 0.5));
    return estimate_median(means_ns);
  };
  const int threads = omp_get_max_threads();
  quiet_idle_threads();
  return {count, files.found, files.names.front(), time_with(1), threads, time_with(threads)};
}

}  // namespace photofinish
