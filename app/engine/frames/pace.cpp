#include "app/engine/frames/pace.hpp"

#include <algorithm>
#include <thread>

#include "app/machine/host_side.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"

namespace photofinish {
namespace {

/// One of so many variants' share of the budget; by default, two seconds' worth at most.
std::uint64_t periods_for(const Stopping& stopping, double fps, std::size_t variants) {
  constexpr std::uint64_t fewest = 6;
  const double share_ns = stopping.spend_ns() / static_cast<double>(variants);
  const double length_ns = stopping.budget_ns ? share_ns : std::min(share_ns, 2e9);
  return stopping.iterations.value_or(std::max(fewest, static_cast<std::uint64_t>(length_ns * fps / 1e9)));
}

struct PacedRun {
  Paced paced;
  std::vector<double> busy_ns;  ///< In each period.
};

/// Each period, `calls` calls' frames arrive together. A variant that falls far behind is stopped early.
PacedRun pace(FramePlayer& player, double fps, std::uint64_t periods, std::uint64_t calls = 1) {
  const double period_ns = 1e9 / fps;
  std::vector<double> busy_ns;
  const double cpu_before_ns = process_cpu_ns();
  const double start_ns = wall_ns();
  double give_up_ns = start_ns + 2 * period_ns * static_cast<double>(periods + 1);
  while (busy_ns.size() < periods && (busy_ns.empty() || wall_ns() < give_up_ns)) {
    const double arrival_ns = start_ns + period_ns * static_cast<double>(busy_ns.size() + 1);
    const double ready_ns = wall_ns();
    std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(arrival_ns - ready_ns));
    // Waking late is no fault of the variant's, and must not cut its run short.
    give_up_ns += wall_ns() - std::max(ready_ns, arrival_ns);
    double& busy = busy_ns.emplace_back();
    for (std::uint64_t call = 0; call < calls; ++call) busy += player.next_frame();
  }
  quiet_idle_threads();  // A thread's CPU time is brought up to date when it stops running.
  const std::vector<double> latencies_ns = frame_latencies_ns(busy_ns, period_ns);
  const std::uint64_t frames_each = calls * player.first().race.loaded.declared.batch;
  const std::uint64_t frames = frames_each * latencies_ns.size();
  return {{fps,
           {median(latencies_ns), quantile(latencies_ns, 0.99), std::ranges::max(latencies_ns)},
           frames,
           frames_each * std::ranges::count_if(latencies_ns, [&](double each) { return each > period_ns; }),
           (process_cpu_ns() - cpu_before_ns) / static_cast<double>(frames)},
          busy_ns};
}

/// Starts from what the race suggests, and lowers the load until a paced run is late in at most one period of
/// twenty.
Streams most_streams(FramePlayer& player, double fps, std::uint64_t periods) {
  constexpr double headroom = 0.95;
  constexpr int patient_tries = 3;
  const double period_ns = 1e9 / fps;
  const auto fitting = [&](double call_ns) {
    return static_cast<std::uint64_t>(headroom * period_ns / call_ns);
  };
  std::uint64_t calls =
      std::max<std::uint64_t>(fitting(player.call_ns()), player.call_ns() < period_ns ? 1 : 0);
  for (int tries = 1; calls > 0; ++tries) {
    const auto [paced, busy_ns] = pace(player, fps, periods, calls);
    if (20 * paced.late_frames <= paced.frames)
      return {calls * player.first().race.loaded.declared.batch, paced};
    const std::uint64_t fewer = std::min(calls * (tries < patient_tries ? 9 : 6) / 10,
                                         fitting(quantile(busy_ns, 0.75) / static_cast<double>(calls)));
    calls = std::max<std::uint64_t>(fewer, calls > 1 ? 1 : 0);
  }
  return {};
}

/// The fastest of each side, and the CPU's library, which is what most users have now.
bool is_worth_loading(const FramePlayer& player, std::span<const FramePlayer> players) {
  const Variant& variant = player.first().variant;
  const auto is_faster = [&](const FramePlayer& other) {
    const VariantRun& rival = other.first();
    return rival.variant.on_gpu == variant.on_gpu && other.plays() &&
           rival.kernel.typical_ns() < player.first().kernel.typical_ns();
  };
  return (variant.library && !variant.on_gpu) || std::ranges::none_of(players, is_faster);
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
    const std::uint64_t periods = periods_for(run.race.conditions.stopping, fps, players.size());
    player.take_turn([&] { run.paced = pace(player, fps, periods).paced; });
    if (!is_worth_loading(player, players)) continue;
    run.race.show("finding how many streams " + run.result.label() + " carries");
    player.take_turn([&] {
      run.streams = most_streams(
          player, fps,
          periods_for(run.race.conditions.stopping, fps, std::max<std::size_t>(players.size(), 7)));
    });
  }
}

}  // namespace photofinish
