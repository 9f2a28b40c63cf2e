#include "app/report/findings/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/report/findings/climb.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double at_the_limit = 0.8;  // Of the ceiling. The most that is left to gain is then a quarter.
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
  return {"stop tuning",
          fmt::format("this close to its ceiling, {} has little left to gain", subject.label())};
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
      fmt::format("{} {} {}, which runs at {} its speed. That rung's idea: {}, so that {}. See {}{}",
                  subject.label(), place, timed.label(), format_ratio(speed_over(timed, subject).median),
                  next->idea, next->why, ladder_folder, next->file)};
}

/// None where its causes have been found, since each has its own fix.
std::vector<Advice> advise_on_kernel(const TimedVariant& subject, const CaseResult& result,
                                     const Machine& machine) {
  if (const auto& kernel_ns = subject.timing->kernel_ns;
      kernel_ns && kernel_ns->median < subject.time_ns() / 2)
    return {{"cut the work on the host",
             fmt::format("the kernels of {} are only {} of its time. Replay it as a CUDA graph, or give each "
                         "call more work",
                         subject.label(), format_share(kernel_ns->median / subject.time_ns()))}};
  if (subject.timing->decode_ns > subject.time_ns() / 2) return {};  // No kernel of ours would change that.
  if (is_mostly_launch(subject, machine)) {
    const std::string times =
        fmt::format("{} takes {} and an empty launch {}", subject.label(), format_time(subject.time_ns()),
                    format_time(empty_launch_ns(machine)));
    // Fewer launches save nothing worth having while the transfers take most of the time.
    if (transfer_share(subject, result) > mostly_transfers)
      return {{"try a larger size", times + ", so this size says little about the kernel"}};
    return {{"batch", times + ", so give each launch more work"}};
  }
  if (is_at_the_limit(subject)) return {stop_tuning(subject)};
  if (const auto advice = advise_on_ladder(subject, result)) return {*advice};
  const Explanation& explanation = subject.variant->explanation;
  if (explanation.first_cause() != nullptr) return {};
  if (!explanation.causes)
    return {{"explain", fmt::format("--explain shows what holds {} back", subject.label())}};
  const std::string why = explanation.not_counted ? "not all the accesses of {} were counted"
                                                  : "no cause explains the time of {}";
  return {
      {"profile",
       fmt::format(
           "{}. Add --profile to this command, and put before it ncu --set full --nvtx --nvtx-include '{}/'",
           fmt::format(fmt::runtime(why), subject.label()), subject.label())}};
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
  if (pinned_wins && loses(pageable))
    steps.push_back({"use pinned memory", "buffers from cudaMallocHost turn the GPU's loss into a win"});
  // Whoever gave --resident has already said what can stay.
  if (result.params.resident && !result.params.resident->empty()) return steps;
  const double share = transfer_share(gpu.subject, result);
  if (share > mostly_transfers || (!pinned_wins && loses(gpu.with(result.params.host_memory)))) {
    steps.push_back(
        {"keep the data on the card",
         fmt::format("transfers are {} of a call's time; --resident shows the gain", format_share(share))});
  }
  return steps;
}

std::vector<Advice> advise_on_shared_memory(const Speedups& gpu, const CaseResult& result) {
  const double share = transfer_share(gpu.subject, result);
  if (share <= mostly_transfers) return {};
  return {
      {"do not copy",
       fmt::format(
           "copies are {} of the time from end to end, and this GPU can use the CPU's memory where it lies",
           format_share(share))}};
}

std::vector<Advice> advise_on_data(const Speedups& gpu, const CaseResult& result, const Machine& machine) {
  const bool has_bus = !machine.gpu || machine.gpu->integrated != true;
  return has_bus ? advise_on_transfers(gpu, result) : advise_on_shared_memory(gpu, result);
}

Advice stay_on_the_cpu(const Speedups& gpu) {
  return {"stay on the CPU",
          fmt::format("{} takes {}, and {} does not beat that even without transfers", gpu.baseline.label(),
                      format_time(gpu.baseline.time_ns()), gpu.subject.label())};
}

std::vector<Advice> advise_on_own_kernels(std::vector<TimedVariant> kernels, const CaseResult& result,
                                          const Machine& machine) {
  if (const std::optional<Speedups> gpu = gpu_against_cpu(result);
      gpu && !gpu->kernel.wins() && !gpu->kernel.undecided()) {
    // A kernel with room to improve is too early to give up on.
    std::erase_if(kernels, [&](const TimedVariant& each) {
      return is_at_the_limit(each) || is_mostly_launch(each, machine);
    });
    if (kernels.empty()) return {stay_on_the_cpu(*gpu)};
  }
  std::vector<Advice> steps;
  for (const TimedVariant& kernel : kernels)
    std::ranges::move(advise_on_kernel(kernel, result, machine), std::back_inserter(steps));
  return steps;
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
  const std::vector<TimedVariant> order = contenders(result);
  if (order.empty() || order.front().rounds() < fewest_for_interval) return {};
  if (!fastest_on(Processor::gpu, result) && is_at_the_limit(order.front()))
    return {stop_tuning(order.front())};

  std::vector<TimedVariant> kernels = own_kernels(result);
  std::erase_if(kernels, [](const TimedVariant& each) { return !each.on_gpu(); });
  if (!kernels.empty()) return advise_on_own_kernels(kernels, result, machine);
  // The ladder's table is its own advice, and a kernel without a time has a fault to mend first.
  const auto is_faulty_kernel = [](const VariantResult& each) { return each.kernel && is_faulty(each); };
  if (timed_rungs(result).size() > 1 || std::ranges::any_of(result.variants, is_faulty_kernel)) return {};

  // Where the data should live is a question only if there is a CPU variant to go back to.
  if (const std::optional<Speedups> gpu = gpu_against_cpu(result)) {
    if (gpu->kernel.doubt == Doubt::cpu_speed) return {};
    if (gpu->kernel.undecided()) return {{"measure again", std::string(how_to_decide(gpu->kernel.doubt))}};
    if (!gpu->kernel.wins()) return {stay_on_the_cpu(*gpu)};
    if (std::vector<Advice> steps = advise_on_data(*gpu, result, machine); !steps.empty()) return steps;
    if (transfer_share(gpu->subject, result) > mostly_transfers) return {};  // No kernel would change that.
  }
  // A library's kernel is not the reader's to change.
  const auto ours = std::ranges::find_if(
      order, [](const TimedVariant& each) { return each.on_gpu() && !each.variant->library; });
  if (ours == order.end()) return {};
  return advise_on_kernel(*ours, result, machine);
}

}  // namespace photofinish
