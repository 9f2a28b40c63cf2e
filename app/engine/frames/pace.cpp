#include "app/engine/frames/pace.hpp"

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

/// A variant that falls far behind is stopped early.
Paced pace(FramePlayer& player, double fps, std::uint64_t frames) {
  const double period_ns = 1e9 / fps;
  std::vector<double> calls_ns;
  const double cpu_before_ns = process_cpu_ns();
  const double start_ns = wall_ns();
  const double give_up_ns = start_ns + 2 * period_ns * static_cast<double>(frames + 1);
  while (calls_ns.size() < frames && (calls_ns.empty() || wall_ns() < give_up_ns)) {
    const double arrival_ns = start_ns + period_ns * static_cast<double>(calls_ns.size() + 1);
    std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(arrival_ns - wall_ns()));
    calls_ns.push_back(player.next_frame());
  }
  quiet_idle_threads();  // A thread's CPU time is brought up to date when it stops running.
  const std::vector<double> latencies_ns = frame_latencies_ns(calls_ns, period_ns);
  return {fps,
          {median(latencies_ns), quantile(latencies_ns, 0.99), std::ranges::max(latencies_ns)},
          latencies_ns.size(),
          static_cast<std::uint64_t>(
              std::ranges::count_if(latencies_ns, [&](double each) { return each > period_ns; })),
          (process_cpu_ns() - cpu_before_ns) / static_cast<double>(latencies_ns.size())};
}

}  // namespace

std::vector<double> frame_latencies_ns(std::vector<double> calls_ns, double period_ns) {
  for (std::size_t i = 1; i < calls_ns.size(); ++i) calls_ns[i] += std::max(0.0, calls_ns[i - 1] - period_ns);
  return calls_ns;
}

void run_at_a_pace(std::span<VariantRun> runs, double fps) {
  std::vector<FramePlayer> players = players_of(runs);
  std::erase_if(players, [](const FramePlayer& player) { return !player.plays(); });
  for (FramePlayer& player : players) {
    VariantRun& run = player.first();
    run.race.show("pacing " + run.result.label());
    player.take_turn([&] {
      run.paced = pace(player, fps, frames_for(run.race.conditions.stopping, fps, players.size()));
    });
  }
}

}  // namespace photofinish
