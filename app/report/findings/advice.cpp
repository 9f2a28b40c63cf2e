#include "app/report/findings/advice.hpp"

#include <fmt/format.h>

#include "app/record/statistics.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double at_the_limit = 0.8;  // Of the ceiling. The most that is left to gain is then a quarter.
constexpr double many_idle_lanes = 0.1;

Advice stop(const Finisher& subject) {
  return {"stop", fmt::format("{} is at the limit, with {} of the measured ceiling", subject.label(),
                              format_share(subject.timing->ceiling.fraction))};
}

std::optional<Advice> advise_on_block(const Finisher& subject, const CaseResult& result) {
  const std::optional<Launch> launch = main_launch(*subject.variant);
  if (!subject.variant->block || !launch || launch->idle_lanes < many_idle_lanes) return std::nullopt;
  // A shape that has beaten one with full warps needs no changing.
  for (const Finisher& rival : finishers(result)) {
    const std::optional<Launch> other = main_launch(*rival.variant);
    if (rival.variant->name == subject.variant->name && other && other->idle_lanes == 0) return std::nullopt;
  }
  return Advice{"change the block",
                fmt::format("{} leaves {} of its warps' lanes idle; try --block 16,32x8,32", subject.label(),
                            format_share(launch->idle_lanes))};
}

std::optional<Advice> advise_on_place(const CaseResult& result) {
  const std::optional<Duel> duel = duel_of(result);
  if (!duel || wins(duel->end_to_end_speedup)) return std::nullopt;
  const std::string cpu = fmt::format("{} takes {}", duel->cpu.label(), format_time(duel->cpu.time_ns()));
  if (!wins(duel->kernel_speedup)) {
    return Advice{"stay on the CPU", fmt::format("{}, and {} does not beat that even without transfers", cpu,
                                                 duel->gpu.label())};
  }
  return Advice{
      "keep the data on the card",
      fmt::format("with transfers, {} takes {} where {}, so if the data has to move, stay on the CPU",
                  duel->gpu.label(), format_time(duel->gpu.timing->end_to_end_ns.median), cpu)};
}

}  // namespace

std::optional<Launch> main_launch(const VariantResult& variant) {
  std::optional<Launch> found;
  for (const Launch& launch : variant.launches) {
    if (variant.block != fmt::format("{}x{}", launch.block[0], launch.block[1])) continue;
    if (!found ||
        std::pair(launch.shared_bytes, launch.registers) > std::pair(found->shared_bytes, found->registers)) {
      found = launch;
    }
  }
  return found;
}

Advice advise_on_kernel(const Finisher& subject, const CaseResult& result, const Machine& machine) {
  const Ceiling& ceiling = subject.timing->ceiling;
  const double launch_ns = machine.gpu && machine.gpu->peaks ? machine.gpu->peaks->empty_call_ns.median : 0;
  // A slow kernel on a tiny job is not held back by its launch.
  if (ceiling.bound == Bound::launch && subject.time_ns() < 10 * launch_ns) {
    return {"batch", fmt::format("{} takes {} and an empty launch {}, so give each launch more work",
                                 subject.label(), format_time(subject.time_ns()), format_time(launch_ns))};
  }
  if (ceiling.fraction >= at_the_limit) return stop(subject);
  if (const auto advice = advise_on_block(subject, result)) return *advice;
  const Finisher best = fastest_on(Processor::gpu, result).value_or(subject);
  const Estimate lead = speed_over(best, subject);
  const std::string proof =
      wins(lead) ? fmt::format(", and {} runs at {} its speed", best.label(), format_ratio(lead.median)) : "";
  return {"profile", fmt::format("{} reaches {} of the ceiling{}; --profile prepares a run for Nsight",
                                 subject.label(), format_share(ceiling.fraction), proof)};
}

std::optional<Advice> advise(const CaseResult& result, const Machine& machine) {
  const std::optional<Finisher> gpu = fastest_on(Processor::gpu, result);
  if (!gpu) {
    const std::optional<Finisher> cpu = fastest_on(Processor::cpu, result);
    if (cpu && cpu->timing->ceiling.fraction >= at_the_limit) return stop(*cpu);
    return std::nullopt;
  }
  if (auto advice = advise_on_place(result)) return advice;
  const double moving = 1 - gpu->time_ns() / gpu->timing->end_to_end_ns.median;
  if (moving > 0.5 && gpu->timing->ceiling.bound != Bound::launch) {
    return Advice{"keep the data on the card",
                  fmt::format("transfers are {} of the time from end to end", format_share(moving))};
  }
  return advise_on_kernel(*gpu, result, machine);
}

}  // namespace photofinish
