#include "app/report/findings/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/report/findings/climb.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double at_the_limit = 0.8;  // Of the ceiling. The most that is left to gain is then a quarter.
constexpr double many_idle_lanes = 0.1;
constexpr double mostly_transfers = 0.5;

bool is_at_the_limit(const TimedVariant& subject) { return subject.timing->ceiling.fraction >= at_the_limit; }

double empty_launch_ns(const Machine& machine) {
  return machine.gpu && machine.gpu->peaks ? machine.gpu->peaks->empty_call_ns.median : 0;
}

/// A slow kernel on a tiny job is not held back by its launch.
bool is_mostly_launch(const TimedVariant& subject, const Machine& machine) {
  return subject.timing->ceiling.bound == Bound::launch && subject.time_ns() < 10 * empty_launch_ns(machine);
}

Advice stop_tuning(const TimedVariant& subject) {
  const double share = subject.timing->ceiling.fraction;
  return {"stop tuning", beats_ceiling(share) ? fmt::format("{} beats the measured ceiling", subject.label())
                                              : fmt::format("{} has {} of the measured ceiling",
                                                            subject.label(), format_share(share))};
}

std::optional<Advice> advise_on_block(const TimedVariant& subject, const CaseResult& result) {
  const std::optional<Launch> launch = main_launch(*subject.variant);
  if (!launch || launch->idle_lanes < many_idle_lanes) return std::nullopt;
  // A shape that has beaten one with full warps needs no changing.
  for (const TimedVariant& each : timed_variants(result)) {
    const std::optional<Launch> other = main_launch(*each.variant);
    if (each.variant->name == subject.variant->name && other && other->idle_lanes == 0) return std::nullopt;
  }
  return Advice{"change the block",
                fmt::format("{} leaves {} of its warps' lanes idle; try --block 16,32x8,32", subject.label(),
                            format_share(launch->idle_lanes))};
}

std::optional<Advice> advise_on_ladder(const TimedVariant& subject, const CaseResult& result) {
  const std::vector<TimedRung> rungs = timed_rungs(result);
  const std::size_t climbed = rungs_climbed(subject, rungs);
  if (!subject.variant->kernel || climbed == rungs.size()) return std::nullopt;
  // Below the first rung there is no idea to add, but a fault to find.
  const auto& [next, timed] = rungs[climbed];
  if (next == &ladder.front()) return std::nullopt;
  const std::string place =
      climbed == 0 ? "is below"
                   : fmt::format("keeps up with {}, but not with", rungs[climbed - 1].timed.label());
  return Advice{
      "climb the ladder",
      fmt::format("{} {} {}, which runs at {} its speed. That rung's idea: {}; see {}{}", subject.label(),
                  place, timed.label(), format_ratio(speed_over(timed, subject).median), next->idea,
                  ladder_folder, next->file)};
}

Advice advise_on_kernel(const TimedVariant& subject, const CaseResult& result, const Machine& machine) {
  if (is_mostly_launch(subject, machine)) {
    const std::string times =
        fmt::format("{} takes {} and an empty launch {}", subject.label(), format_time(subject.time_ns()),
                    format_time(empty_launch_ns(machine)));
    // Fewer launches save nothing worth having while the transfers take most of the time.
    if (transfer_share(subject) > mostly_transfers)
      return {"try a larger size", times + ", so this size says little about the kernel"};
    return {"batch", times + ", so give each launch more work"};
  }
  if (is_at_the_limit(subject)) return stop_tuning(subject);
  if (const auto advice = advise_on_block(subject, result)) return *advice;
  if (const auto advice = advise_on_ladder(subject, result)) return *advice;
  const TimedVariant best = fastest_on(Processor::gpu, result).value_or(subject);
  const SpeedRatio lead = speed_over(best, subject);
  const std::string proof =
      lead.wins() ? fmt::format(", and {} runs at {} its speed", best.label(), format_ratio(lead.median))
                  : "";
  return {"profile", fmt::format("{} reaches {} of the ceiling{}; --profile prepares a run for Nsight",
                                 subject.label(), format_share(subject.timing->ceiling.fraction), proof)};
}

/// For a GPU that wins without transfers.
std::vector<Advice> advise_on_transfers(const Speedups& gpu, const CaseResult& result) {
  const auto loses = [](const std::optional<SpeedRatio>& ratio) {
    return ratio && !ratio->wins() && !ratio->undecided();
  };
  std::vector<Advice> steps;
  const std::optional<SpeedRatio>& pinned = gpu.pinned();
  const std::optional<SpeedRatio>& pageable = gpu.pageable();
  const bool pinned_wins = pinned && pinned->wins();
  if (pinned && pageable && pinned_wins && loses(pageable)) {
    steps.push_back(
        {"use pinned memory",
         fmt::format("from it, {} runs at {} the speed of {}, and from pageable memory only at {}",
                     gpu.subject.label(), format_ratio(pinned->median), gpu.baseline.label(),
                     format_ratio(pageable->median))});
  }
  if (!pinned_wins && loses(gpu.with(result.params.host_memory))) {
    steps.push_back(
        {"keep the data on the card",
         fmt::format("with transfers, {} takes {} where {} takes {}, so the GPU gains only on data "
                     "that need not move",
                     gpu.subject.label(), format_time(gpu.subject.timing->end_to_end_ns.value().median),
                     gpu.baseline.label(), format_time(gpu.baseline.time_ns()))});
  } else if (const double share = transfer_share(gpu.subject); share > mostly_transfers) {
    steps.push_back({"keep the data on the card",
                     fmt::format("transfers are {} of the time from end to end", format_share(share))});
  }
  return steps;
}

std::vector<Advice> advise_on_shared_memory(const Speedups& gpu) {
  const double share = transfer_share(gpu.subject);
  if (share <= mostly_transfers) return {};
  return {
      {"do not copy",
       fmt::format(
           "copies are {} of the time from end to end, and this GPU can use the CPU's memory where it lies",
           format_share(share))}};
}

Advice stay_on_the_cpu(const Speedups& gpu) {
  return {"stay on the CPU",
          fmt::format("{} takes {}, and {} does not beat that even without transfers", gpu.baseline.label(),
                      format_time(gpu.baseline.time_ns()), gpu.subject.label())};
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

std::vector<Advice> advise(const CaseResult& result, const Machine& machine) {
  const std::vector<TimedVariant> order = fastest_first(result);
  if (order.empty() || order.front().rounds() < fewest_for_interval) return {};
  if (!fastest_on(Processor::gpu, result) && is_at_the_limit(order.front()))
    return {stop_tuning(order.front())};

  // Where the data should live is a question only if there is a CPU variant to go back to.
  std::vector<Advice> steps;
  std::vector<TimedVariant> kernels = own_kernels(result);
  if (const std::optional<Speedups> gpu = gpu_against_cpu(result)) {
    if (gpu->kernel.undecided()) return {{"measure again", std::string(how_to_decide(gpu->kernel.doubt))}};
    if (gpu->kernel.wins()) {
      const bool has_bus = !machine.gpu || machine.gpu->integrated != true;
      steps = has_bus ? advise_on_transfers(*gpu, result) : advise_on_shared_memory(*gpu);
    } else {
      // A user's kernel with room to improve is too early to give up on.
      std::erase_if(kernels, [&](const TimedVariant& each) {
        return is_at_the_limit(each) || is_mostly_launch(each, machine);
      });
      if (kernels.empty()) return {stay_on_the_cpu(*gpu)};
    }
  }
  if (kernels.empty() && steps.empty()) {
    // A library's kernel is not the reader's to change.
    const auto ours = std::ranges::find_if(
        order, [](const TimedVariant& each) { return each.on_gpu() && !each.variant->library; });
    if (ours != order.end()) kernels = {*ours};
  }
  for (const TimedVariant& kernel : kernels) steps.push_back(advise_on_kernel(kernel, result, machine));
  return steps;
}

}  // namespace photofinish
