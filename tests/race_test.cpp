// The measuring engine, against a clock that only the variants move.
#include "app/measure/race.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <set>

#include "app/measure/host_side.hpp"
#include "app/support/errors.hpp"
#include "tests/helpers/faults.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

double now_ns = 0;

class Race : public testing::Test {
 protected:
  static constexpr std::size_t cache_bytes = 8192;

  Race() {
    now_ns = 0;
    job.poison = [](Bytes output) { std::ranges::fill(output, std::byte{0}); };
    job.judge = [this](ConstBytes output) {
      if (std::memcmp(output.data(), input.data(), input.size()) != 0) throw WrongAnswer("differs");
      return Accuracy{};
    };
  }

  /// A variant that copies its input, and takes as long as `cost_ns` says.
  void add(const std::string& name, const std::function<double()>& cost_ns) {
    job.variants.push_back({{.name = name}, [=, this](const Setting& setting) {
                              return Runner{[=, this](const Operands& operands) {
                                std::memcpy(operands.output.data(), operands.inputs[0].data(), input.size());
                                outputs_used.insert(operands.output.data());
                                if (order.empty() || order.back() != name) order.push_back(name);
                                now_ns += std::ldexp(cost_ns(), -setting.halvings);
                              }};
                            }});
  }

  void add(const std::string& name, double cost_ns) {
    add(name, [=] { return cost_ns; });
  }

  void run(const Conditions& conditions = {}) {
    results = race(job, {&side, nullptr, "no card"}, conditions).variants;
  }

  [[nodiscard]] Timing timing(std::size_t row) const { return results.at(row).timing.value(); }
  [[nodiscard]] Speedup speedup(std::size_t row) const { return timing(row).speedup.value(); }

  std::vector<std::byte> input = std::vector<std::byte>(512, std::byte{7});
  Job job{.inputs = {input}, .output_bytes = input.size()};
  HostSide side{cache_bytes, [] { return now_ns; }};
  std::vector<VariantResult> results;
  std::set<const std::byte*> outputs_used;
  std::vector<std::string> order;
};

TEST_F(Race, ReadsKnownTimesAndNamesTheFastestAsBaseline) {
  add("slow", 8e6);
  add("quick", 20e3);
  run();
  EXPECT_EQ(timing(0).time_ns.median, 8e6);
  EXPECT_EQ(timing(1).time_ns.median, 20e3);
  EXPECT_EQ(speedup(0).baseline, "quick");
  EXPECT_DOUBLE_EQ(speedup(0).median, 0.0025);
  EXPECT_FALSE(speedup(0).tie);
  EXPECT_GT(timing(1).iterations, 2000U);
  EXPECT_EQ(timing(1).iterations, timing(1).samples * 64);  // 1.28 ms a sample.
}

TEST_F(Race, UsesTheNamedBaseline) {
  add("slow", 8e6);
  add("quick", 2e6);
  run({.baseline = "slow"});
  EXPECT_EQ(speedup(1).baseline, "slow");
  EXPECT_DOUBLE_EQ(speedup(1).median, 4);
}

TEST_F(Race, GivesEveryVariantTheExactCount) {
  add("slow", 3e6);
  add("quick", 700);
  for (const std::uint64_t count : {1, 5, 23, 24, 25, 1000, 5003}) {
    run({.stopping = {.iterations = count}});
    EXPECT_EQ(timing(0).iterations, count);
    EXPECT_EQ(timing(1).iterations, count);
    EXPECT_EQ(timing(1).time_ns.median, 700);
  }
}

TEST_F(Race, KeepsToItsBudgetAndUsesMostOfIt) {
  add("slow", 100e6);
  add("middling", 5e6);
  add("quick", 50e3);
  run({.stopping = {.budget_ns = 3e9}});
  EXPECT_LT(now_ns, 3e9 + 0.15e9);  // The first, checked call of each is outside the budget.
  EXPECT_GT(now_ns, 2e9);
  EXPECT_GE(timing(0).turns.size(), 6U);
  EXPECT_EQ(timing(2).turns.size(), 24U);
}

TEST_F(Race, FindsOutAHopelessVariantOnASmallCase) {
  job.operations = 1e13;
  add("hopeless", 3600e9);
  add("quick", 1e6);
  run();
  EXPECT_EQ(results[0].status, Status::skipped);
  EXPECT_THAT(results[0].reason, HasSubstr("about 60.0 min a call"));
  EXPECT_EQ(results[1].status, Status::ok);
  EXPECT_LT(now_ns, 5e9);
}

TEST_F(Race, StretchesOnlyItsOwnBudgetToKeepABaseline) {
  add("slower", 3e9);
  add("slow", 2e9);
  run();
  EXPECT_EQ(results[0].status, Status::skipped);
  EXPECT_EQ(results[1].status, Status::ok);
  run({.stopping = {.budget_ns = 5e9}});
  EXPECT_THAT(results[1].reason, HasSubstr("--max-time"));
}

TEST_F(Race, CallsEqualVariantsATieWhileTheMachineDrifts) {
  const auto drifting = [] { return 1e6 * (1 + now_ns / 5e9); };
  add("first", drifting);
  add("second", drifting);
  add("slower", [=] { return 1.1 * drifting(); });
  run({.baseline = "first"});
  EXPECT_TRUE(speedup(1).tie);
  EXPECT_FALSE(speedup(2).tie);
  EXPECT_NEAR(speedup(2).median, 1 / 1.1, 0.01);
}

TEST_F(Race, ShufflesTheOrderOfTurns) {
  for (const char* name : {"a", "b", "c"}) add(name, 1e6);
  run();
  std::set<std::string> successions;
  for (std::size_t i = 1; i < order.size(); ++i) successions.insert(order[i - 1] + order[i]);
  EXPECT_EQ(successions.size(), 6U);
}

TEST_F(Race, RotatesOverFourTimesTheCacheUnlessAskedNotTo) {
  add("only", 1e5);
  run();
  EXPECT_EQ(outputs_used.size(), 4 * cache_bytes / 1024);
  EXPECT_EQ(timing(0).cache.state, CacheState::cold);
  outputs_used.clear();
  run({.cache = CacheState::warm});
  EXPECT_EQ(outputs_used.size(), 1U);
  EXPECT_EQ(timing(0).cache.state, CacheState::warm);
}

TEST_F(Race, AdmitsItWhenTheCacheCannotBeOutrun) {
  add("only", 1e5);
  HostSide huge_cache(1 << 30, [] { return now_ns; });
  results = race(job, {&huge_cache}, {}).variants;
  EXPECT_EQ(timing(0).cache.state, CacheState::warm);
  EXPECT_EQ(timing(0).cache.buffer_sets, 4096U);
}

TEST_F(Race, GivesNoTimeToAVariantThatFailsOrCannotRun) {
  add("late failure", [] { return now_ns < 0.3e9 ? 1e3 * 1e2 : throw std::runtime_error("broke down"); });
  add("sound", 1e6);
  job.variants.push_back({{.name = "on a card", .side = Processor::gpu}});
  run();
  EXPECT_EQ(results[0].status, Status::failed);
  EXPECT_EQ(results[0].reason, "broke down");
  EXPECT_FALSE(results[0].timing.has_value());
  EXPECT_EQ(speedup(1).baseline, "sound");
  EXPECT_EQ(results[2].status, Status::skipped);
  EXPECT_EQ(results[2].reason, "no card");
}

TEST_F(Race, TakesALibrarysSecondChoiceOnlyIfTheFirstIsWrong) {
  add("right", 1e6);
  const Call right = job.variants[0].prepare({}).call;
  const Call idle = [](const Operands&) {};
  job.variants.clear();
  for (const Runner& runner : {Runner{.call = right, .second_choice = idle},
                               {.call = idle, .second_choice = right},
                               {.call = idle, .second_choice = idle}}) {
    job.variants.push_back({{}, [=](const Setting&) { return runner; }});
  }
  run();
  EXPECT_EQ(results[0].note, std::nullopt);
  EXPECT_EQ(timing(1).time_ns.median, 1e6);
  EXPECT_THAT(results[1].note.value_or(""), HasSubstr("its fastest call is wrong here"));
  EXPECT_EQ(results[2].status, Status::wrong);
}

TEST_F(Race, ProfilesWithOneCallAndNoTime) {
  add("only", 1e6);
  run({.profile = true});
  EXPECT_EQ(now_ns, 1e6);
  EXPECT_FALSE(results[0].timing.has_value());
}

TEST(PlantedFaults, AreRefusedOnTheCpu) {
  HostSide side(1 << 22);
  expect_faults_refused({&side}, "cpu-serial", [](const std::byte* address, std::byte value, const Setting&) {
    *const_cast<std::byte*>(address) = value;
  });
}

}  // namespace
}  // namespace photofinish::test
