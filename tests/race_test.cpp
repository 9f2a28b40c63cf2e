// The measuring engine, against a clock that only the variants move.
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "app/engine/race.hpp"
#include "app/machine/host_side.hpp"
#include "photofinish/errors.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/fake_card.hpp"
#include "tests/helpers/faults.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

double now_ns = 0;

class Race : public testing::Test {
 protected:
  static constexpr std::size_t cache_bytes = 8192;
  static constexpr int full_size = 1 << 30;
  static constexpr Buffer<std::uint8_t> in{0, 512};
  static constexpr Buffer<std::uint8_t> out{1, 512};

  Race() { now_ns = 0; }

  static void copy(Call call) { std::memcpy(call[out], call[in], in.size()); }

  /// A variant that copies its input, and takes as long as `cost_ns` says at the full size.
  void add(const std::string& name, const std::function<double()>& cost_ns) {
    declarations.emplace_back([=, this](Case& c) {
      c.cpu(name, [=, this, share = 1.0 * c.size(full_size) / full_size](Call call) {
        copy(call);
        outputs_used.insert(call[out]);
        if (order.empty() || order.back() != name) order.push_back(name);
        now_ns += share * cost_ns();
      });
    });
  }

  void add(const std::string& name, double cost_ns) {
    add(name, [=] { return cost_ns; });
  }

  void run(const Conditions& conditions = {}, HostSide* cpu = nullptr) {
    const auto workload = [&](Case& c) {
      c.input<std::uint8_t>("in", in.size());
      c.output<std::uint8_t>("out", out.size());
      c.answer(copy);
      for (const auto& declare_more : declarations) declare_more(c);
    };
    ReadyCase ready({"copy", workload}, {}, users_code);
    ready.declared.decodes = decodes;
    for (Variant& variant : ready.variants) {
      variant.named = named.contains(variant.name);
      if (tuned) variant.kernel = KernelInfo{.tuning = Tuning{"all"}};
    }
    results = ready.race({cpu != nullptr ? cpu : &side, card, "no card"}, conditions);
  }

  [[nodiscard]] Timing timing(std::size_t row) const { return results.at(row).timing.value(); }
  [[nodiscard]] Speedup speedup(std::size_t row) const { return timing(row).speedup.value(); }

  std::vector<std::function<void(Case&)>> declarations;
  std::set<std::string> named;
  HostSide side{cache_bytes, [] { return now_ns; }};
  CardSide* card = nullptr;
  bool tuned = false;
  bool users_code = false;
  bool decodes = false;
  std::vector<VariantResult> results;
  std::set<const void*> outputs_used;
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

TEST_F(Race, TakesAPercentileFromSingleCalls) {
  add("stutters", [calls = std::make_shared<int>()] { return ++*calls % 16 == 0 ? 17e3 : 1e3; });
  run();
  EXPECT_EQ(timing(0).time_ns.median, 2e3);
  EXPECT_EQ(timing(0).routes.at(0).end_to_end_ns.p99, 17e3);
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

TEST(BudgetKeeper, ShortensTheTurnsToEndOnTimeButNeverBelowHalf) {
  const auto seconds_with = [](double overhead_s, const Stopping& stopping = {.budget_ns = 24e9}) {
    BudgetKeeper budget(stopping);
    double turns_s = 1;
    double spent_s = 0;
    for (int round = 0; round < full_rounds; ++round) {
      turns_s *= budget.change_before(round, spent_s * 1e9);
      spent_s += turns_s + overhead_s;
    }
    return spent_s;
  };
  EXPECT_EQ(seconds_with(0), 24);
  EXPECT_NEAR(seconds_with(0.25), 24, 0.1);
  EXPECT_EQ(seconds_with(2), 4 * 3 + 20 * 2.5);
  EXPECT_EQ(seconds_with(2, {.iterations = 240}), 24 * 3);
}

TEST_F(Race, FindsOutAHopelessVariantOnASmallCase) {
  declarations.emplace_back([](Case& c) { c.operations(1e13 * c.size(full_size) / full_size); });
  add("hopeless", 3600e9);
  add("quick", 1e6);
  run();
  EXPECT_EQ(results[0].status, Status::skipped);
  EXPECT_THAT(results[0].reason, HasSubstr("about 60.0 min a call"));
  EXPECT_EQ(results[1].status, Status::ok);
  EXPECT_LT(now_ns, 5e9);
}

TEST_F(Race, TakesTheSlowStartOfADecoderForStartUp) {
  decodes = true;
  bool started = false;
  add("starts slowly", [&] { return std::exchange(started, true) ? 2e6 : 25e9; });
  add("quick", 1e6);
  run();
  ASSERT_EQ(results[0].status, Status::ok) << results[0].reason;
  EXPECT_DOUBLE_EQ(timing(0).time_ns.median, 2e6);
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

TEST_F(Race, RunsEveryNamedVariantHoweverShortTheBudget) {
  add("first", 28e6);
  add("second", 28e6);
  named = {"first", "second"};
  run({.stopping = {.budget_ns = 0.1e9}});
  for (const VariantResult& result : results) {
    EXPECT_EQ(result.status, Status::ok);
    EXPECT_THAT(result.note.value_or(""), HasSubstr("past --max-time"));
  }
}

TEST_F(Race, LeavesOutTheSlowestFirstAndSaysWhatWouldDo) {
  for (const int milliseconds : {18, 2, 40, 9, 30}) add(std::to_string(milliseconds), milliseconds * 1e6);
  const auto statuses = [&] {
    std::string timed;
    for (const VariantResult& result : results) timed += result.timing ? result.name + " " : "";
    return timed;
  };
  run({.stopping = {.budget_ns = 0.5e9}});
  EXPECT_EQ(statuses(), "18 2 9 ");
  const std::string reason = results[2].reason;
  run({.stopping = {.budget_ns = 1e9 * std::stod(reason.substr(reason.find("--max-time ") + 11))}});
  EXPECT_EQ(statuses(), "18 2 40 9 30 ");
}

/// As a pipeline's stage does.
TEST_F(Race, ThatSpendsAShareOfTheBudgetLeavesOutNobodyForThat) {
  add("slow", 20e6);
  add("quick", 1e6);
  run({.stopping = {.budget_ns = 1e9, .share = 0.1}});
  EXPECT_EQ(results[0].status, Status::ok);
  EXPECT_LT(now_ns, 0.4e9);
}

TEST_F(Race, CountsOnlyTheBytesThatACallTouchesAsCold) {
  add("only", 1e5);
  declarations.emplace_back([](Case& c) { c.bytes(64); });
  run();
  EXPECT_EQ(timing(0).cache.buffer_sets, 4 * cache_bytes / 64);
  EXPECT_EQ(timing(0).cache.rotation_bytes, 4 * cache_bytes);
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
  run({}, &huge_cache);
  EXPECT_EQ(timing(0).cache.state, CacheState::warm);
  EXPECT_EQ(timing(0).cache.buffer_sets, 4096U);
}

TEST_F(Race, GivesNoTimeToAVariantThatFailsOrCannotRun) {
  add("late failure", [] { return now_ns < 0.3e9 ? 1e3 * 1e2 : throw std::runtime_error("broke down"); });
  add("sound", 1e6);
  declarations.emplace_back([](Case& c) { c.gpu("on a card", copy); });
  run();
  EXPECT_EQ(results[0].status, Status::failed);
  EXPECT_EQ(results[0].reason, "broke down");
  EXPECT_FALSE(results[0].timing.has_value());
  EXPECT_EQ(speedup(1).baseline, "sound");
  EXPECT_EQ(results[2].status, Status::skipped);
  EXPECT_EQ(results[2].reason, "no card");
}

TEST_F(Race, TakesALibrarysSecondChoiceOnlyIfTheFirstIsWrong) {
  const Function right = [](Call call) {
    copy(call);
    now_ns += 1e6;
  };
  const Function idle = [](Call) {};
  declarations.emplace_back([&](Case& c) {
    int row = 0;
    for (const auto& calls : {std::pair(right, idle), {idle, right}, {idle, idle}}) {
      c.cpu(std::to_string(row++), [=](photofinish::Setup& setup) {
        setup.fallback(calls.second);
        return calls.first;
      });
    }
  });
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

TEST_F(Race, NamesATuningsWinnerBeforeTheRaceAndKeepsOnlyTheBestFew) {
  for (int i = 0; i < 20; ++i) add(std::to_string(i), 1e5 * (1 + (i + 7) % 20));
  tuned = true;
  run();
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(results[i].kernel.value().tuning.value().winner, i == 13);
    EXPECT_EQ(results[i].status, i >= 13 && i < 18 ? Status::ok : Status::skipped);
  }
  EXPECT_THAT(results[0].reason, HasSubstr("dropped after a short trial"));
}

/// A card on a host that pins no memory. A transfer takes a millisecond.
struct UnpinnedSide : FakeCard {
  struct Pageable : Transfers {
    std::unique_ptr<Timer> make_timer(Rotation rotation) override {
      rotation.function = [function = rotation.function](Call call) {
        function(call);
        now_ns += 1e6;
      };
      return clock.make_timer(rotation, Capture::forbidden);
    }
    std::unique_ptr<Timer> make_stream_timer(Rotation /*rotation*/) override { return nullptr; }
    TransferTimes time_each_way(const Call& /*device*/) override { return {HostMemory::pageable}; }
    HostSide clock{8192, [] { return now_ns; }};
  };

  using FakeCard::FakeCard;
  std::unique_ptr<Transfers> make_transfers(std::span<const Transfer> /*buffers*/, HostMemory memory,
                                            std::size_t /*rotation_bytes*/) override {
    if (memory == HostMemory::pinned) throw Unavailable("none is left");
    return std::make_unique<Pageable>();
  }
};

TEST_F(Race, LosesOnlyThePinnedFiguresIfNoMemoryCanBePinned) {
  add("on the host", 8e6);
  declarations.emplace_back([](Case& c) {
    c.gpu("on a card", [](Call call) {
      copy(call);
      now_ns += 1e6;
    });
  });
  UnpinnedSide unpinned(cache_bytes, [] { return now_ns; });
  card = &unpinned;
  run();
  EXPECT_EQ(speedup(1).median, 8);
  ASSERT_EQ(timing(1).routes.size(), 1);
  EXPECT_EQ(timing(1).routes[0].host_memory, HostMemory::pageable);
  EXPECT_EQ(timing(1).routes[0].end_to_end_speedup.value().median, 4);
}

/// A card on which other processes take turns of 10 ms, so that a shorter hold holds nothing back.
class SharedCard : public FakeCard {
 public:
  using FakeCard::FakeCard;

  void hold(double duration_ns) override { held_ = duration_ns > 10e6; }
  void fill(Bytes bytes, std::byte value) override {
    queued_.emplace_back(bytes, value);
    if (!held_) wait();
  }
  ConstBytes view_on_host(ConstBytes bytes) override {
    wait();
    return bytes;
  }
  void wait() override {
    held_ = false;
    for (const auto& [bytes, value] : std::exchange(queued_, {})) FakeCard::fill(bytes, value);
  }

 private:
  bool held_ = false;
  std::vector<std::pair<Bytes, std::byte>> queued_;
};

TEST_F(Race, SeesWorkInAnotherStreamThoughTheCardIsShared) {
  SharedCard shared(cache_bytes, [] { return now_ns; });
  declarations.emplace_back([&](Case& c) {
    c.gpu("at once", [](Call call) {
      copy(call);
      now_ns += 1e6;
    });
    c.gpu("in its turn", [&](Call call) {
      shared.wait();
      copy(call);
      now_ns += 1e6;
    });
  });
  card = &shared;
  users_code = true;
  run();
  EXPECT_THAT(results[0].note.value_or(results[0].reason), HasSubstr("not in call.stream's order"));
  EXPECT_EQ(results[1].note.value_or(results[1].reason), "");
}

TEST(PlantedFaults, AreRefusedOnTheCpu) {
  HostSide side(1 << 22);
  expect_faults_refused({&side}, "cpu-serial",
                        [](std::byte* address, std::byte value, Stream) { *address = value; });
}

}  // namespace
}  // namespace photofinish::test
