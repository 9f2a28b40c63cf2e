#include "app/engine/4_timing/host_time.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "app/engine/4_timing/calibration.hpp"

namespace photofinish {
namespace {

constexpr double quick_kernel_ns = 1e6;  // Above this, launch overhead is negligible.

/// Several samples of a call's host time. A batch's mean includes occasional work.
std::vector<double> read_host_times(VariantRun& run) {
  const double kernel_ns = run.kernel.demand.call_ns;
  const std::uint64_t calls = kernel_ns < quick_kernel_ns ? run.host.timer->max_batch() : 1;
  constexpr std::size_t most_readings = 7;
  constexpr double enough_ns = 20e6;
  std::vector<double> times_ns;
  for (double spent_ns = 0; times_ns.size() < most_readings && spent_ns < enough_ns;) {
    const DeadlineScope watched = run.deadline(kernel_ns * static_cast<double>(calls));
    const double batch_ns = run.host.timer->time(std::array{run.arena->next_batch(calls)}).front();
    times_ns.push_back(std::max(batch_ns / static_cast<double>(calls), 1.0));
    spent_ns += batch_ns + kernel_ns * static_cast<double>(calls);
  }
  return times_ns;
}

/// The expected launch overhead. A real launch copies arguments, and a library first picks a kernel or clears
/// memory, so each counts as two empty ones. Four unseen launches are allowed.
double launching_ns(const VariantRun& run) {
  return 2 * (4 + static_cast<double>(run.result.launches.size())) * run.card->empty_launch_ns();
}

void time_whole_calls(VariantRun& run, double host_ns) {
  run.card_alone = std::exchange(run.kernel, {});
  const Rotation rotation = run.arena->rotation(run.prepared);
  run.kernel.timer = run.prepared.interpreted ? run.card->make_unwaited_timer(rotation)
                                              : run.card->make_waiting_timer(rotation);
  run.kernel.demand = run.card_alone.demand;
  run.kernel.demand.call_ns += host_ns;
  run.kernel.demand.batch = 1;
  calibrate(run, run.kernel);

  // Capturing or queueing a batch still costs host time for each call.
  Demand& alone = run.card_alone.demand;
  alone.counted = false;
  alone.weight = 0.25;
  alone.restore_ns += host_ns;
  alone.batch = batch_size(alone.call_ns + alone.restore_ns, alone.batch, run.race.conditions.stopping);
}

}  // namespace

void add_host_time(VariantRun& run) {
  Series& host = run.host;
  host.timer = run.card->make_host_timer(run.arena->rotation(run.prepared));
  if (!host.timer) return;
  host.single_calls_ns = read_host_times(run);
  const Demand kernel = run.kernel.demand;
  const double host_ns = std::ranges::min(host.single_calls_ns);
  // An interpreter always takes longer than a launch. That costs nothing while it keeps ahead of the card.
  if (run.variant.users_code && host_ns > (run.prepared.interpreted ? kernel.call_ns : launching_ns(run)))
    time_whole_calls(run, host_ns);

  if (run.kernel.demand.call_ns >= quick_kernel_ns && !run.variant.pair) return host.timer.reset();
  host.single_calls_ns.clear();
  host.demand = {
      .call_ns = host_ns,
      .restore_ns = kernel.call_ns + kernel.restore_ns,
      .batch = batch_size(host_ns + kernel.call_ns, host.timer->max_batch(), run.race.conditions.stopping),
      .side = Processor::gpu,
      .counted = false,
      .weight = run.variant.pair ? 0.25 : 0.05};
}

}  // namespace photofinish
