#include "app/report/findings/between_runs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace photofinish {
namespace {

Estimate exactly(double value) { return {value, {value, value}}; }

/// Threads move to other cores in each round. Up to this many will often all land on cores that no other
/// guest of the hardware is using. Zero where there are no other guests, and for the GPU, which they do not
/// slow.
int threads_that_find_free_cores(const ComparedTime& time) {
  const CpuInfo& cpu = time.run->record.machine.cpu;
  return cpu.virtual_machine == true && !time.timed.on_gpu() ? cpu.threads_allowed / 4 : 0;
}

/// The time that a tenth of the samples beat. Other guests only ever add time, so this moves far less from
/// run to run than the median does, provided that some rounds were left in peace.
std::optional<Estimate> quick_time(const ComparedTime& time) {
  constexpr double least_margin = 0.06;
  const CpuInfo& cpu = time.run->record.machine.cpu;
  if (cpu.threads > threads_that_find_free_cores(time)) return std::nullopt;
  std::vector<double> samples_ns;
  for (const Turn& turn : time.timed.timing->turns)
    samples_ns.insert(samples_ns.end(), turn.samples_ns.begin(), turn.samples_ns.end());
  return widened(exactly(quantile(samples_ns, 0.1)), std::max(least_margin, 1.0 / cpu.threads_allowed));
}

/// The machine's own speed in the later run, by a fixed piece of work. One if that is not known.
Estimate machine_speed(const ComparedTime& reference, const ComparedTime& later, bool when_quick) {
  const auto& before = reference.result->cpu_yardstick_ns;
  const auto& after = later.result->cpu_yardstick_ns;
  if (!before || !after || later.timed.on_gpu() ||
      reference.run->record.machine.cpu.model != later.run->record.machine.cpu.model)
    return exactly(1);
  return when_quick ? exactly(before->ci95[0] / after->ci95[0]) : ratio_of(*before, *after);
}

}  // namespace

void judge_against(const ComparedTime& reference, ComparedTime& later) {
  // The intervals of a file without this field do not allow for how runs differ, so a difference must be
  // larger.
  const double margin =
      reference.timed.timing->least_margin && later.timed.timing->least_margin ? 0.01 : 0.02;
  if (reference.over_baseline && later.over_baseline) {
    const bool few_rounds = reference.over_baseline->few_rounds || later.over_baseline->few_rounds;
    later.speed = speed_ratio(ratio_of(*later.over_baseline, *reference.over_baseline),
                              few_rounds ? 0 : fewest_for_interval, margin);
    return;
  }
  const auto speed_from = [&](const Estimate& before, const Estimate& after, bool quick) {
    Estimate speed = ratio_of(before, after);
    // As far as the machine itself ran at another speed, a difference may not be the code's doing.
    const Estimate machine = machine_speed(reference, later, quick);
    speed.ci95 = {speed.ci95[0] / std::max(1.0, machine.ci95[0]),
                  speed.ci95[1] / std::min(1.0, machine.ci95[1])};
    return speed_ratio(speed, std::min(reference.timed.rounds(), later.timed.rounds()), margin);
  };
  later.speed = speed_from(reference.timed.timing->time_ns, later.timed.timing->time_ns, false);
  if (!later.speed->undecided() || later.speed->few_rounds) return;

  const std::optional<Estimate> before = quick_time(reference);
  const std::optional<Estimate> after = quick_time(later);
  if (!before || !after) return;
  if (const SpeedRatio speed = speed_from(*before, *after, true); !speed.undecided()) {
    later.speed = speed;
    later.quick_ns = {before->median, after->median};
  }
}

std::string how_to_decide(const ComparedTime& later) {
  const bool few_rounds = later.speed.value().few_rounds;
  const int threads = threads_that_find_free_cores(later);
  if (few_rounds || threads == 0 || later.run->record.machine.cpu.threads <= threads || later.over_baseline)
    return std::string(how_to_decide(few_rounds));
  return fmt::format(
      "other guests may share this virtual machine's cores; race both with --threads {} or fewer", threads);
}

}  // namespace photofinish
