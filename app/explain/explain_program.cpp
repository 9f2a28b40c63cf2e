#include "app/explain/explain_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "app/check/foreground.hpp"
#include "app/check/symbols.hpp"
#include "app/check/watch.hpp"
#include "app/engine/5_results/ceilings.hpp"
#include "app/explain/count_folder.hpp"
#include "app/explain/explanation.hpp"
#include "app/explain/replayed_input.hpp"
#include "app/machine/card.hpp"
#include "app/machine/tool_libraries.hpp"
#include "app/support/clock.hpp"
#include "app/support/temporary.hpp"

namespace photofinish::explain {
namespace {

constexpr double program_budget_ns = 5e9;  // For one patched launch.
constexpr std::size_t most_listed = 100;

LaunchTimes launch_times(const check::WatchedRun& run, bool graphs_too) {
  LaunchTimes times;
  for (const check::Trace& trace : run.processes) {
    for (const check::Work& work : trace.work) {
      // Those that a compiler tried out do not come again, once it has cached its choice.
      if (work.kind != check::WorkKind::kernel || work.tunes || (work.in_graph && !graphs_too)) continue;
      times[trace.symbols[work.name]][{work.grid, work.block}].push_back(
          static_cast<double>(std::max<check::Time>(work.span.length(), 1)));
    }
  }
  return times;
}

std::vector<std::string> caveats_of(const check::WatchedRun& run) {
  std::vector<std::string> caveats;
  for (const check::Trace& trace : run.processes) {
    if (trace.not_watched) throw UsageError("the kernels could not be timed: " + *trace.not_watched);
    if ((trace.lost_work || trace.full_at) && caveats.empty())
      caveats.emplace_back("The times of some launches are missing.");
  }
  return caveats;
}

/// A run that is ended for a kernel that was cut short may leave its files half written, so the last run is
/// always one that ends by itself.
check::Ending count_kernels(const std::vector<std::string>& command,
                            const std::map<std::string, std::string>& settings,
                            const std::filesystem::path& folder, std::span<const ChosenKernel> kernels,
                            ReplayedInput& input, const std::function<void(const std::string&)>& say) {
  const auto plan = [&] { return write_plan(folder, kernels, 2 * program_budget_ns, true); };
  const auto cut_short = [&] {
    std::size_t count = 0;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const std::optional<Profile> profile = read_profile(folder, kernels, i);
      if (profile && (profile->sampled_share < 1 || is_cut_short(profile->counts.status))) ++count;
    }
    return count;
  };
  say("running it again, with its output hidden, to count its accesses");
  for (std::size_t cuts = 0;; ++cuts) {
    plan();
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> nowhere(std::fopen("/dev/null", "we"), std::fclose);
    const check::Ending ending =
        check::run_in_foreground(command, environment_with(settings),
                                 {{fileno(nowhere.get()), fileno(nowhere.get()), input.rewound()}});
    if (ending.interruption != 0 || cut_short() <= cuts) return ending;
    say("a kernel was run in part, and the program stopped there; running it once more, to its end");
  }
}

/// One sighting may be a desktop drawing its screen.
bool is_shared(CardSide& card) {
  constexpr int watches = 8;
  int sightings = 0;
  for (int i = 0; i < watches; ++i) {
    card.begin_watch();
    sightings += card.end_watch() ? 1 : 0;
  }
  return sightings > 1;
}

ExplainedKernel explained(const ChosenKernel& chosen, std::optional<Profile> profile,
                          const std::string& why_not, OpenMachine& machine, bool card_is_shared) {
  ExplainedKernel kernel{{std::vector<Cause>(), std::vector<LineCounts>()},
                         check::function_name(chosen.symbol),
                         chosen.launches,
                         chosen.total_ns,
                         chosen.time_ns,
                         chosen.shape.grid,
                         chosen.shape.block};
  if (!profile) {
    kernel.not_counted = why_not;
    if (!chosen.is_counted)
      kernel.not_counted = "Its accesses were not counted, since other kernels take the time.";
    if (!chosen.launch)
      kernel.not_counted =
          "Its accesses were not counted, since only a graph launches it. Launch it once directly.";
    return kernel;
  }
  machine.peaks(Processor::gpu);
  profile->card = machine.description().gpu.value();
  // Another process's turns would count towards the copy, and make a slow kernel look as quick as it.
  if (const double bytes = profile->touched_bytes(); bytes > 0 && !card_is_shared) {
    const double copied =
        std::min({bytes, 1e9, static_cast<double>(machine.sides().gpu->available_bytes()) / 4});
    profile->copy_ns =
        measure_copy(machine.sides(), Processor::gpu, copied, CacheState::cold).median * bytes / copied;
  }
  static_cast<Explanation&>(kernel) = explanation_of(*profile);
  if (profile->knows_its_bytes()) {
    kernel.bytes = profile->touched_bytes();
    if (!card_is_shared) kernel.ceiling = profile->copy_ns / chosen.time_ns;
  }
  return kernel;
}

}  // namespace

Record explain_program(const std::vector<std::string>& command,
                       const std::function<void(const std::string&)>& say, int& interruption) {
  const TemporaryFolder folder;
  const std::filesystem::path cupti = find_cupti();
  const std::map<std::string, std::string> settings = install_counter(folder.path());
  Record record{.started_utc = utc_now()};
  say("the program runs twice: now for its kernels' times, and then to count their accesses");
  ReplayedInput input;
  const check::WatchedRun run = check::watch(command, cupti);
  ExplainedProgram& program =
      record.explain.emplace(ExplainedProgram{.command = {std::filesystem::path(command.front()).filename()},
                                              .exit_status = run.exit_status,
                                              .caveats = caveats_of(run)});
  const LaunchTimes times = launch_times(run, true);
  interruption = run.interruption;
  if (times.empty() && interruption == 0)
    throw UsageError(fmt::format("the program ran no kernel, and ended with status {}", run.exit_status));

  const std::vector<ChosenKernel> kernels =
      choose_kernels(times, launch_times(run, false), program_budget_ns, gpu::multiprocessors());
  std::string why_not = "Its accesses were not counted, since the run was interrupted.";
  if (interruption == 0) {
    const check::Ending ending = count_kernels(command, settings, folder.path(), kernels, input, say);
    interruption = ending.interruption;
    if (interruption == 0)
      why_not = counter_has_started(folder.path())
                    ? fmt::format(
                          "Its accesses were not counted, since the second run did not launch it alike, and "
                          "ended with status {}.",
                          ending.status)
                    : "Its accesses were not counted, since the Sanitizer API did not start.";
  }
  // Only now, so that the program has had the card to itself.
  OpenMachine machine(1, std::nullopt, true);
  if (machine.sides().gpu == nullptr)
    throw UsageError("explain needs a GPU: " + machine.sides().no_gpu_reason);
  const bool card_is_shared = is_shared(*machine.sides().gpu);
  if (card_is_shared)
    program.caveats.emplace_back(
        "Another process is using this GPU, which can lengthen these times and hide a cause. Find it with "
        "nvidia-smi, and run this again without it.");
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    program.kernels_ns += kernels[i].total_ns;
    if (i < most_listed)
      program.kernels.push_back(
          explained(kernels[i], read_profile(folder.path(), kernels, i), why_not, machine, card_is_shared));
  }
  record.machine = machine.description();
  record.complete = interruption == 0;
  return record;
}

}  // namespace photofinish::explain
