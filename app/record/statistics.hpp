// Medians and their intervals.
//
// Samples within a round share that moment's clocks and neighbours, so they are not independent, and an
// interval from their number would be far too narrow. The unit of evidence is therefore the round.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// With fewer values than this, even their whole range misses the median more than 5% of the time.
inline constexpr int fewest_for_interval = 6;

/// The smallest of the values that at least this share of them do not exceed.
double quantile(std::vector<double> values, double share);

double median(std::vector<double> values);

/// The median of independent values, with the interval between two of them that holds the true median at
/// least 95% of the time, whatever their distribution. With too few values, it is their range.
Estimate estimate_median(std::vector<double> values);

/// Neighbouring rounds are not independent either, since a machine stays fast or slow for many of them. So
/// the interval for a series of rounds spans at least their middle two thirds, and does not shrink with their
/// number.
Estimate estimate_from_rounds(std::vector<double> values);

/// The same for the turns' medians.
Estimate estimate_time(std::span<const Turn> turns);

/// With an interval that reaches at least a factor of 1 + `margin` each way: what no run can see from within.
Estimate widened(const Estimate& estimate, double margin);

/// A value with just that margin around it.
Estimate give_or_take(double value, double margin);

/// The share by which a machine's slow readings of fixed work exceed its quick ones, if it moved between two
/// speeds that are far apart; else zero. A thread does that when it has its core to itself only some of the
/// time. A run that spends all its time at the slow speed shows it by `unevenness`: its slowest thread's time
/// over its quickest's.
double swing_of(const std::vector<double>& readings, double unevenness = 1);

/// The margin for a ratio of two times from the same rounds. On one side, most of what would move both
/// cancels.
double paired_margin(double first, double second, bool same_side);

/// How many times faster `turns` ran than `baseline`, from the rounds that both took part in.
Estimate paired_speedup(std::span<const Turn> baseline, std::span<const Turn> turns);

/// What a ratio of speeds shows.
enum class Difference : std::uint8_t { faster, slower, tie, undecided };

/// Faster or slower if the whole interval is over `margin` away from one. Otherwise a tie if the whole
/// interval is within 5% of one. An interval that is wider, or comes from too few rounds, decides nothing.
Difference difference_of(const Estimate& ratio, std::size_t rounds, double margin = 0.01);

/// The paired speedup as the record keeps it, with its verdict.
Speedup speedup_over(std::string baseline_label, std::span<const Turn> baseline, std::span<const Turn> turns,
                     double margin = 0);

/// The longer arm of the interval, as a share of the median.
double relative_margin(const Estimate& estimate);

/// `amount` divided by a positive estimate: a rate from a time.
Estimate divide(double amount, const Estimate& by);

/// The ratio of two positive, unpaired estimates, with the widest interval that theirs allow.
Estimate ratio_of(const Estimate& top, const Estimate& bottom);

}  // namespace photofinish
