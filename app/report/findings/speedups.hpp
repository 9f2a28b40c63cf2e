// How one variant stands against another, and how sure that is.
#pragma once

#include <span>
#include <string_view>

#include "app/record/statistics.hpp"
#include "app/report/findings/ranking.hpp"

namespace photofinish {

/// Why a ratio is undecided. Of several reasons, the last is the one to mend first.
enum class Doubt : std::uint8_t { none, cpu_speed, separate_runs, wide_interval, few_rounds };

/// A ratio of speeds, with the verdict that follows from its figures.
struct SpeedRatio : Estimate {
  Difference difference = Difference::undecided;
  Doubt doubt = Doubt::none;

  /// Its interval is then only a range, and is not shown.
  [[nodiscard]] bool few_rounds() const { return doubt == Doubt::few_rounds; }
  [[nodiscard]] bool wins() const { return difference == Difference::faster; }
  [[nodiscard]] bool undecided() const { return difference == Difference::undecided; }
};

/// The verdict must also hold with the ratio moved by the factors of `sway`: what the CPU's own speed can do
/// to it.
SpeedRatio speed_ratio(const Estimate& ratio, const std::array<double, 2>& sway, std::size_t rounds,
                       double margin = 0.01);

/// "faster", "slower", "tie" or "undecided".
std::string_view word_for(Difference difference);

/// Why something is undecided, and what would decide it.
std::string_view how_to_decide(Doubt doubt);

/// How many times faster `first` ran than `second`, round by round and without transfers.
SpeedRatio speed_over(const TimedVariant& first, const TimedVariant& second);

/// The time with upload and download from that kind of memory, if it was measured. A CPU variant has none to
/// do.
std::optional<Estimate> end_to_end_ns(const TimedVariant& timed, HostMemory memory);

struct Speedups {
  TimedVariant subject;
  TimedVariant baseline;
  SpeedRatio kernel;
  std::array<std::optional<SpeedRatio>, 4> by_route;

  /// With transfers from that kind of memory; given none, the kernel's.
  [[nodiscard]] std::optional<SpeedRatio> with(std::optional<HostMemory> transfers) const;
  [[nodiscard]] const std::optional<SpeedRatio>& pinned() const { return by_route[0]; }
  [[nodiscard]] const std::optional<SpeedRatio>& pageable() const { return by_route[1]; }
};

Speedups speedups_of(const TimedVariant& subject, const TimedVariant& baseline);

/// The featured GPU variant against the baseline, if that is on the CPU, or else against the fastest there.
std::optional<Speedups> gpu_against_cpu(const CaseResult& result);

/// The variant with the lowest time, and those that it is not shown to beat.
struct Lead {
  TimedVariant first;
  std::vector<TimedVariant> tied;
  std::vector<TimedVariant> undecided;
  Doubt doubt = Doubt::none;
};

/// `order` is fastest first, and not empty.
Lead lead_among(std::span<const TimedVariant> order);

}  // namespace photofinish
