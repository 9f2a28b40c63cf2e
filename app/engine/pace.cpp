#include "app/engine/pace.hpp"

#include <algorithm>
#include <thread>

#include "app/machine/host_side.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"

namespace photofinish {
namespace {

/// Two seconds' worth, or the variant's share of --max-time.
std::uint64_t frames_for(const Stopping& stopping, double fps, std::size_t variants) {
  constexpr double usual_ns = 2e9;
  constexpr std::uint64_t fewest = 6;
  const double length_ns =
      stopping.budget_ns ? *stopping.budget_ns / static_cast<double>(variants) : usual_ns;
  return stopping.iterations.value_or(std::max(fewest, static_cast<std::uint64_t>(length_ns * fps / 1e9)));
}

/// A frame that finds the variant busy waits its turn. One that falls far behind is not followed to the end.
Paced pace(Reel& reel, double fps, std::uint64_t frames) {
  const double period_ns = 1e9 / fps;
  std::vector<double> latencies_ns;
  const double cpu_before_ns = process_cpu_ns();
  const double start_ns = wall_ns();
  const double give_up_ns = start_ns + 2 * period_ns * static_cast<double>(frames + 1);
  while (latencies_ns.size() < frames && (latencies_ns.empty() || wall_ns() < give_up_ns)) {
    const double arrival_ns = start_ns + period_ns * static_cast<double>(latencies_ns.size() + 1);
    std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(arrival_ns - wall_ns()));
    reel.next_frame();
    latencies_ns.push_back(wall_ns() - arrival_ns);
  }
  quiet_idle_threads();  // A thread's CPU time is brought up to date when it stops running.
  return {fps,
          {median(latencies_ns), quantile(latencies_ns, 0.99), std::ranges::max(latencies_ns)},
          latencies_ns.size(),
          static_cast<std::uint64_t>(
              std::ranges::count_if(latencies_ns, [&](double each) { return each > period_ns; })),
          (process_cpu_ns() - cpu_before_ns) / static_cast<double>(latencies_ns.size())};
}

}  // namespace

void run_at_a_pace(std::span<VariantRun> runs, double fps) {
  std::vector<Reel> reels = reels_of(runs);
  std::erase_if(reels, [](const Reel& reel) { return !reel.plays(); });
  for (Reel& reel : reels) {
    VariantRun& run = reel.first();
    run.race.show("pacing " + run.result.label());
    reel.take_turn(
        [&] { run.paced = pace(reel, fps, frames_for(run.race.conditions.stopping, fps, reels.size())); });
  }
}

}  // namespace photofinish
