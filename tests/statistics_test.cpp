#include "app/record/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "app/support/random.hpp"

namespace photofinish {
namespace {

std::vector<double> one_to(int count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

TEST(Statistics, TakesTheTextbookRanks) {
  EXPECT_EQ(estimate_median(one_to(1)).ci95, (std::array{1.0, 1.0}));
  EXPECT_EQ(estimate_median(one_to(6)).ci95, (std::array{1.0, 6.0}));
  EXPECT_EQ(estimate_median(one_to(12)).ci95, (std::array{3.0, 10.0}));
  EXPECT_EQ(estimate_median(one_to(24)).ci95, (std::array{7.0, 18.0}));
  EXPECT_EQ(estimate_median(one_to(100)).ci95, (std::array{40.0, 61.0}));
  EXPECT_EQ(estimate_median(one_to(24)).median, 12.5);
  EXPECT_EQ(quantile(one_to(200), 0.99), 198);
  EXPECT_THROW(median({}), std::invalid_argument);
}

/// Skewed noise with a median of one, and now and then a long stall or a lucky run.
struct Noise {
  std::uint64_t drawn = 0;

  double operator()(double spread) {
    const double share = random_unit(7, drawn++);
    const double factor = std::pow(share / (1 - share), spread);
    return share > 0.97 ? 30 * factor : factor;
  }
};

/// A whole round runs fast or slow together, so its samples are far from independent.
std::vector<Turn> draw_turns(double true_ns, const std::vector<double>& drift, int stride, Noise& noise) {
  std::vector<Turn> turns;
  for (int round = stride - 1; round < 24; round += stride) {
    Turn& turn = turns.emplace_back(Turn{.round = round});
    const double level = true_ns * drift[round] * noise(0.05);
    for (int i = 0; i < 9; ++i) turn.samples_ns.push_back(level * noise(0.01));
  }
  return turns;
}

TEST(Statistics, IntervalsCoverTheTruth95TimesIn100) {
  constexpr int trials = 2000;
  Noise noise;
  const auto covers = [](const Estimate& estimate, double truth) {
    return estimate.ci95[0] <= truth && truth <= estimate.ci95[1] ? 1 : 0;
  };
  for (const int stride : {1, 2, 4}) {
    int times = 0;
    int ratios = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::vector<double> drift(24);
      for (double& factor : drift) factor = noise(0.2);
      times += covers(estimate_time(draw_turns(100, std::vector(24, 1.0), stride, noise)), 100);
      ratios +=
          covers(paired_speedup(draw_turns(300, drift, stride, noise), draw_turns(100, drift, 1, noise)), 3);
    }
    EXPECT_GE(std::min(times, ratios), 0.95 * trials) << "stride " << stride;
    EXPECT_LE(ratios, 0.99 * trials) << "stride " << stride;
  }
}

TEST(Statistics, ATimesIntervalHoldsOnAMachineThatStaysSlowForSeveralRounds) {
  constexpr int trials = 1000;
  Noise noise;
  int held = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> drift;
    while (drift.size() < 24) drift.insert(drift.end(), 3, noise(0.2));
    const Estimate time = estimate_time(draw_turns(100, drift, 1, noise));
    held += time.ci95[0] <= 100 && 100 <= time.ci95[1] ? 1 : 0;
  }
  EXPECT_GE(held, 0.92 * trials);
  EXPECT_EQ(estimate_from_rounds(one_to(24)).ci95, (std::array{5.0, 20.0}));
  EXPECT_EQ(widened({10, {9.9, 30}}, 0.25).ci95, (std::array{8.0, 30.0}));
}

TEST(Statistics, CallsATieOnlyWhatItShowsToBeClose) {
  EXPECT_EQ(difference_of({1.02, {1.009, 1.03}}, 24), Difference::tie);
  EXPECT_EQ(difference_of({0.98, {0.97, 0.991}}, 24), Difference::tie);
  EXPECT_EQ(difference_of({1.02, {1.011, 1.03}}, 24), Difference::faster);
  EXPECT_EQ(difference_of({0.98, {0.97, 0.989}}, 24), Difference::slower);
  EXPECT_EQ(difference_of({0.465, {0.3, 1.2}}, 24), Difference::undecided);
  EXPECT_EQ(difference_of({1, {0.99, 1.06}}, 24), Difference::undecided);
  EXPECT_EQ(difference_of({1, {0.94, 1.01}}, 24), Difference::undecided);
}

TEST(Statistics, DecidesNothingFromTooFewRounds) {
  const auto speedup = [](double baseline_ns, int rounds) {
    std::vector<Turn> baseline;
    std::vector<Turn> own;
    for (int round = 0; round < rounds; ++round) {
      baseline.push_back({round, {baseline_ns}});
      own.push_back({round, {100}});
    }
    const Speedup found = speedup_over("other", baseline, own);
    return std::pair(found.tie, found.undecided.value_or(false));
  };
  EXPECT_EQ(speedup(100, 5), std::pair(false, true));
  EXPECT_EQ(speedup(900, 5), std::pair(false, true));
  EXPECT_EQ(speedup(100, 6), std::pair(true, false));
  EXPECT_EQ(speedup(900, 6), std::pair(false, false));
}

TEST(Swing, ShowsInUnevenThreadsThoughEveryReadingIsAlike) {
  const std::vector<double> steady(100, 1e5);
  EXPECT_EQ(swing_of(steady, 1.2), 0);
  EXPECT_NEAR(swing_of(steady, 1.69), 0.3, 1e-9);
}

}  // namespace
}  // namespace photofinish
