#include "app/report/findings/speedups.hpp"

#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/pairing.hpp"

namespace photofinish {
namespace {

std::optional<SpeedRatio> speed_by(const TimedVariant& subject, const TimedVariant& baseline,
                                   std::optional<HostMemory> route) {
  const std::optional<Estimate> ratio = speedup_over(*subject.variant, *baseline.variant, route);
  if (!ratio) return std::nullopt;
  return speed_ratio(*ratio, cpu_sway(*subject.variant, *baseline.variant),
                     std::min(subject.rounds(), baseline.rounds()));
}

}  // namespace

SpeedRatio speed_ratio(const Estimate& ratio, const std::array<double, 2>& sway, std::size_t rounds,
                       double margin) {
  SpeedRatio speed{ratio, difference_of(stretched(ratio, sway), rounds, margin)};
  if (rounds < fewest_for_interval) {
    speed.doubt = Doubt::few_rounds;
  } else if (speed.undecided()) {
    const Estimate sway_alone = stretched({ratio.median, {ratio.median, ratio.median}}, sway);
    const bool time_would_help = difference_of(sway_alone, rounds, margin) != Difference::undecided;
    speed.doubt = time_would_help ? Doubt::wide_interval : Doubt::cpu_speed;
  }
  return speed;
}

std::string_view word_for(Difference difference) {
  static constexpr Names<4> words{"faster", "slower", "tie", "undecided"};
  return words.at(static_cast<std::size_t>(difference));
}

std::string_view how_to_decide(Doubt doubt) {
  static_assert(fewest_for_interval == 6);
  if (doubt == Doubt::few_rounds) return "there are too few rounds; use --iterations 6 or more";
  if (doubt == Doubt::cpu_speed) return "it turns between the CPU's quick rounds and its slow ones";
  if (doubt == Doubt::separate_runs)
    return "the CPU's own speed can move that much between runs; race both versions in one run, with "
           "--against";
  return "the interval is too wide; raise --max-time, or --iterations if you gave that";
}

SpeedRatio speed_over(const TimedVariant& first, const TimedVariant& second) {
  return speed_by(first, second, std::nullopt).value();
}

std::optional<Estimate> end_to_end_ns(const TimedVariant& timed, HostMemory memory) {
  const Latency* time_ns = time_with_transfers(*timed.variant, memory);
  return time_ns == nullptr ? std::nullopt : std::optional<Estimate>(*time_ns);
}

std::optional<SpeedRatio> Speedups::with(std::optional<HostMemory> transfers) const {
  if (!transfers) return kernel;
  return by_route.at(static_cast<std::size_t>(*transfers));
}

Speedups speedups_of(const TimedVariant& subject, const TimedVariant& baseline) {
  Speedups speedups{subject, baseline, speed_over(subject, baseline)};
  for (std::size_t i = 0; i < speedups.by_route.size(); ++i)
    speedups.by_route.at(i) = speed_by(subject, baseline, static_cast<HostMemory>(i));
  return speedups;
}

std::optional<Speedups> gpu_against_cpu(const CaseResult& result) {
  const std::optional<TimedVariant> gpu = featured_gpu(result);
  std::optional<TimedVariant> cpu = baseline_of(result);
  if (!cpu || cpu->on_gpu()) cpu = fastest_on(Processor::cpu, result);
  if (!cpu || !gpu) return std::nullopt;
  return speedups_of(*gpu, *cpu);
}

Lead lead_among(std::span<const TimedVariant> order) {
  Lead lead{order.front()};
  for (const TimedVariant& other : order.subspan(1)) {
    const SpeedRatio ratio = speed_over(lead.first, other);
    if (ratio.wins()) continue;
    (ratio.difference == Difference::tie ? lead.tied : lead.undecided).push_back(other);
    lead.doubt = std::max(lead.doubt, ratio.doubt);
  }
  return lead;
}

}  // namespace photofinish
