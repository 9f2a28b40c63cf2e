#include "app/report/findings/between_runs.hpp"

#include <algorithm>

namespace photofinish {
namespace {

/// The machine's own speed in the later run, by a fixed piece of work. One if that is not known.
Estimate machine_speed(const ComparedTime& reference, const ComparedTime& later) {
  const auto& before = reference.result->cpu_yardstick_ns;
  const auto& after = later.result->cpu_yardstick_ns;
  const bool same_cpu = reference.run->record.machine.cpu.model == later.run->record.machine.cpu.model;
  return before && after && same_cpu && !later.timed.on_gpu() ? ratio_of(*before, *after)
                                                              : give_or_take(1, 0);
}

}  // namespace

SpeedRatio speed_between_runs(const ComparedTime& reference, const ComparedTime& later) {
  const Timing& before = *reference.timed.timing;
  const Timing& after = *later.timed.timing;
  // The intervals of a file without this field do not allow for how runs differ, so a difference must be
  // larger.
  const double margin = before.least_margin && after.least_margin ? 0.01 : 0.02;
  if (reference.over_baseline && later.over_baseline) {
    const SpeedRatio& first = *reference.over_baseline;
    const SpeedRatio& second = *later.over_baseline;
    return speed_ratio(ratio_of(second, first), ratio_of(second.at_best, first.at_best),
                       first.few_rounds() || second.few_rounds() ? 0 : fewest_for_interval, margin);
  }
  // As far as the machine itself ran at another speed, a difference may not be the code's doing.
  const Estimate machine = machine_speed(reference, later);
  const auto speed_from = [&](const Estimate& old_ns, const Estimate& new_ns) -> Estimate {
    const Estimate speed = ratio_of(old_ns, new_ns);
    return {speed.median,
            {speed.ci95[0] / std::max(1.0, machine.ci95[0]), speed.ci95[1] / std::min(1.0, machine.ci95[1])}};
  };
  const auto at_best = [](const Timing& timing) {
    return give_or_take(timing.time_ns.median, timing.least_margin.value_or(0));
  };
  return speed_ratio(speed_from(before.time_ns, after.time_ns), speed_from(at_best(before), at_best(after)),
                     std::min(reference.timed.rounds(), later.timed.rounds()), margin);
}

}  // namespace photofinish
