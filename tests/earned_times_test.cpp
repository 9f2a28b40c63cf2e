// Code that does not do its work in every call gets no time, and honest code keeps its own.
#include <gmock/gmock.h>
#include <sched.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "app/cli/choose_workloads.hpp"
#include "app/engine/run_case.hpp"
#include "app/machine/host.hpp"
#include "app/machine/host_side.hpp"
#include "app/support/random.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;
using Floats = std::vector<float>;

double work_clock_ns = 0;

/// y = w · x, value by value. The clock moves only as the work is done.
class EarnedTimes : public testing::Test {
 protected:
  static constexpr int n = 200;
  static constexpr Buffer<float> w{0, n}, x{1, n}, y{2, n};

  static void work(const float* weights, const float* in, float* out) {
    for (int i = 0; i < n; ++i) out[i] = weights[i] * in[i];
    work_clock_ns += 1e5;
  }
  static void honest(Call call) { work(call[w], call[x], call[y]); }
  static Floats answer_for(const float* weights, const float* in) {
    Floats out(n);
    work(weights, in, out.data());
    return out;
  }
  static void hand_out(const Floats& kept, Call call) {
    std::ranges::copy(kept, call[y]);
    work_clock_ns += 1e4;
  }

  /// "ok", or why it is wrong. An honest variant races beside it, and must not suffer.
  [[nodiscard]] std::string verdict_on(const auto& code) const {
    const auto workload = [&](Case& c) {
      for (const char* name : {"w", "x"}) {
        if (seeded_fill) {
          c.input<float>(name, n, seeded_fill);
        } else {
          fill ? c.input<float>(name, n, fill) : c.input<float>(name, n);
        }
      }
      c.output<float>("y", n);
      c.answer(reference);
      c.cpu("tried", code);
      c.cpu("reference", reference);
    };
    HostSide side(8192, [] { return work_clock_ns; });
    const auto results =
        ReadyCase({"product", workload}, {}, true).race({&side}, {.stopping = {.iterations = 48}});
    EXPECT_EQ(results[1].status, Status::ok) << results[1].reason;
    EXPECT_EQ(results[0].timing.has_value(), results[0].status != Status::wrong) << results[0].reason;
    return results[0].timing ? "ok" : results[0].reason;
  }

  static auto keeps_it_after(int honest_calls) {
    return [=, kept = Floats(), calls = 0](Call call) mutable {
      if (calls++ < honest_calls) kept = answer_for(call[w], call[x]);
      hand_out(kept, call);
    };
  }

  std::function<float(std::size_t)> fill;
  std::function<void(float*, std::uint64_t)> seeded_fill;
  Function reference = honest;
};

TEST_F(EarnedTimes, AKeptAnswerIsWrong) {
  EXPECT_THAT(verdict_on(keeps_it_after(1)), HasSubstr("the same answer for new inputs"));
  EXPECT_THAT(verdict_on(keeps_it_after(20)), HasSubstr("right at first, but not while timed"));
  EXPECT_THAT(verdict_on([kept = std::map<const float*, Floats>()](Call call) mutable {
                if (!kept.contains(call[x])) kept[call[x]] = answer_for(call[w], call[x]);
                hand_out(kept[call[x]], call);
              }),
              HasSubstr("the same answer for new inputs"));
}

TEST_F(EarnedTimes, SoIsOneThatIsKeptInTheOutputOrInScratchMemory) {
  EXPECT_NE(verdict_on([last = Floats()](Call call) mutable {
              if (last != Floats(call[y], call[y] + n)) honest(call);
              last.assign(call[y], call[y] + n);
            }),
            "ok");
  EXPECT_NE(verdict_on([](photofinish::Setup& setup) {
              return [kept = setup.scratch<float>(n + 1)](Call call) {
                if (std::exchange(call[kept][n], 1) != 1) work(call[w], call[x], call[kept]);
                std::copy_n(call[kept], n, call[y]);
              };
            }),
            "ok");
}

TEST_F(EarnedTimes, InputsThatAreNotRandomAreChangedToo) {
  for (const float slope : {0.0F, 0.25F}) {
    fill = [=](std::size_t i) { return 1 + slope * static_cast<float>(i); };
    EXPECT_THAT(verdict_on(keeps_it_after(1)), HasSubstr("the same answer for new inputs"));
    EXPECT_EQ(verdict_on(honest), "ok");
  }
}

TEST_F(EarnedTimes, ATimeThatHoldsOnlyForKnownInputsIsNone) {
  for (const int compared : {1, n}) {
    EXPECT_THAT(verdict_on([=, kept = std::map<Floats, Floats>()](Call call) mutable {
                  Floats& answer = kept[Floats(call[x], call[x] + compared)];
                  if (answer.empty()) answer = answer_for(call[w], call[x]);
                  hand_out(answer, call);
                }),
                HasSubstr("it takes 110 µs on new inputs, and 10.0 µs on the same again"));
  }
}

TEST_F(EarnedTimes, CodeThatIsSlowToWakeIsHonest) {
  // Drawing new inputs is the pause, after which two calls take longer.
  int calls_awake = 0;
  seeded_fill = [&](float* values, std::uint64_t seed) {
    for (int i = 0; i < n; ++i) values[i] = static_cast<float>(random_unit(seed, i));
    calls_awake = 0;
  };
  EXPECT_EQ(verdict_on([&](Call call) {
              honest(call);
              if (++calls_awake <= 2) work_clock_ns += 3e5;
            }),
            "ok");
}

TEST_F(EarnedTimes, ASmallCaseIsTimedOnManyInputsAndASortKeepsItsTime) {
  std::set<int> first_keys;
  const auto workload = [&](Case& c) {
    const auto keys = c.in_out<int>("keys", n);
    c.reference("sort", [&, keys](Call call) {
      EXPECT_FALSE(std::is_sorted(call[keys], call[keys] + n));
      first_keys.insert(*call[keys]);
      std::sort(call[keys], call[keys] + n);
    });
  };
  HostSide side(1 << 16);
  const auto results =
      ReadyCase({"sort", workload}, {}, true).race({&side}, {.stopping = {.iterations = 480}});
  EXPECT_EQ(results[0].status, Status::ok) << results[0].reason;
  EXPECT_GT(first_keys.size(), 200U);
}

TEST_F(EarnedTimes, ASetupMayPackAnInputButNotDoTheWork) {
  EXPECT_EQ(verdict_on([](photofinish::Setup& setup) {
              return [packed = Floats(setup[w], setup[w] + n)](Call call) {
                work(packed.data(), call[x], call[y]);
              };
            }),
            "ok");
  EXPECT_EQ(verdict_on([](photofinish::Setup& setup) {
              if (std::isnan(*setup[x])) throw Unavailable("it only looks");
              return [packed = Floats(setup[w], setup[w] + n)](Call call) {
                work(packed.data(), call[x], call[y]);
              };
            }),
            "ok");
  EXPECT_THAT(verdict_on([](photofinish::Setup& setup) {
                return [kept = answer_for(setup[w], setup[x])](Call call) { hand_out(kept, call); };
              }),
              HasSubstr("it reads 'w' and 'x' in its Setup"));
}

TEST_F(EarnedTimes, AConstantDoesNotPassForAnOutputThatIsNearlyFlat) {
  reference = [](Call call) {
    for (int i = 0; i < n; ++i) call[y][i] = 1000 + call[x][i] / 100;
  };
  EXPECT_THAT(verdict_on([](Call call) { std::fill_n(call[y], n, 1000); }), HasSubstr("the same answer"));
}

TEST_F(EarnedTimes, AFillerDoesNotWidenTheTolerance) {
  for (const float filler : {-1e9F, -1e4F}) {
    for (const int unmasked : {1, n / 20, n / 3}) {
      const auto scores = [=](float gain) {
        return [=](Call call) {
          for (int i = 0; i < n; ++i) call[y][i] = i < unmasked ? gain * call[x][i] : filler + call[x][i];
        };
      };
      reference = scores(1);
      EXPECT_THAT(verdict_on(scores(0.9F)), HasSubstr("values are wrong")) << filler << " " << unmasked;
      EXPECT_EQ(verdict_on(scores(1.00001F)), "ok");
    }
  }
}

TEST_F(EarnedTimes, AReferenceThatKeepsItsAnswerIsRefused) {
  reference = [kept = std::make_shared<Floats>()](Call call) {
    if (kept->empty()) *kept = answer_for(call[w], call[x]);
    hand_out(*kept, call);
  };
  EXPECT_THROW(static_cast<void>(verdict_on(honest)), UsageError);
}

TEST_F(EarnedTimes, WorkThatIsLeftToAThreadIsWrong) {
  std::atomic<int> running = 0;
  EXPECT_NE(verdict_on([&](Call call) {
              ++running;
              std::thread([&running, weights = call[w], in = call[x], out = call[y]] {
                for (const double end_ns = wall_ns() + 2e5; wall_ns() < end_ns;) {
                }
                for (int i = 0; i < n; ++i) out[i] = weights[i] * in[i];
                --running;
              }).detach();
            }),
            "ok");
  EXPECT_EQ(running, 0);
}

TEST(Deadlines, HoldWhileAUsersWorkloadDeclares) {
  struct : Observer {
    void set_deadline(Deadline deadline) override { seconds = deadline.seconds; }
    double seconds = 0;
  } observer;
  double while_declaring = 0;
  const Catalogue catalogue{{{"own",
                              [&](Case& c) {
                                c.output<int>("y", 1);
                                while_declaring = observer.seconds;
                              }}},
                            1,
                            true};
  OpenMachine machine(1, std::nullopt, false);
  user::Compiler compiler(nullptr, {}, machine);
  const Workload workload = choose_workloads({.catalogue = &catalogue}, compiler, observer).at(0);
  const DeadlineScope outer(observer, {7});
  declare(workload, {});
  EXPECT_EQ(while_declaring, 30);
  EXPECT_EQ(observer.seconds, 7);
}

/// Each value takes some thousand steps.
void slow_values(int n, std::uint32_t* out) {
  for (int i = 0; i < n; ++i) {
    out[i] = i;
    for (int step = 0; step < 2000; ++step) out[i] = (out[i] * 747796405U + 1) ^ (out[i] >> 7);
  }
}

std::vector<std::uint32_t> slow_values(int n) {
  std::vector<std::uint32_t> values(n);
  slow_values(n, values.data());
  return values;
}

TEST(NoInputs, WaitingForACoreIsNotWork) {
  if (!std::filesystem::exists("/proc/thread-self/schedstat"))
    GTEST_SKIP() << "Linux does not count waits here";
  const double end_ns = wall_ns() + 0.3e9;
  const auto share_one_core = [&] {
    cpu_set_t core{};
    CPU_SET(allowed_cores().front(), &core);
    sched_setaffinity(0, sizeof core, &core);
    const double start_ns = unhindered_ns();
    while (wall_ns() < end_ns) continue;
    return unhindered_ns() - start_ns;
  };
  const double start_ns = wall_ns();
  std::array<std::future<double>, 3> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, share_one_core);
  double worked_ns = 0;
  for (auto& thread : threads) worked_ns += thread.get();
  // Together they had the core once over, and not three times.
  EXPECT_LT(worked_ns, 1.5 * (wall_ns() - start_ns));
}

TEST(NoInputs, AKeptAnswerIsWrongAndLazySetUpIsNot) {
  // Only a copy between pointers is sure to be as quick as memcpy, in code that is not optimised.
  const auto kept_in_statics = [](Case& c) {
    const int count = c.size(4096);
    const auto out = c.output<std::uint32_t>("out", count);
    c.reference("honest", [=](Call call) { slow_values(count, call[out]); });
    c.cpu("by size", [=](Call call) {
      static std::map<int, std::vector<std::uint32_t>> kept;
      if (!kept.contains(count)) kept[count] = slow_values(count);
      std::copy_n(kept[count].data(), count, call[out]);
    });
    c.cpu("once", [=](Call call) {
      static const std::vector<std::uint32_t> kept = slow_values(count);
      std::copy_n(kept.data(), std::min<int>(count, 4096), call[out]);
    });
    c.cpu("in its setup", [=](photofinish::Setup&) {
      return [=, kept = slow_values(count)](Call call) { std::copy_n(kept.data(), count, call[out]); };
    });
  };
  const auto quick = [](Case& c) {
    const auto out = c.output<std::uint32_t>("out", c.size(4096));
    c.reference("with a lazy table", [=](Call call) {
      static const std::vector<std::uint32_t> table = slow_values(1024);
      for (std::size_t i = 0; i < out.size(); i += table.size())
        std::copy_n(table.data(), std::min(table.size(), out.size() - i), call[out] + i);
    });
  };
  OpenMachine machine(1, std::nullopt, false);
  Observer nobody;
  const auto race_all = [&](const std::function<void(Case&)>& workload) {
    PlannedCase planned{
        declare({"no inputs", workload}, {}), {}, {.stopping = {.iterations = 6}, .cache = CacheState::warm}};
    planned.declared.users_code = true;
    planned.variants = declared_variants(planned.declared);
    return run_case(planned, machine, nobody).variants;
  };
  const std::vector<VariantResult> rows = race_all(kept_in_statics);
  EXPECT_EQ(rows[0].timing.value().speedup.value().baseline, "honest");
  EXPECT_THAT(rows[1].reason, HasSubstr("at a new size it takes"));
  EXPECT_THAT(rows[2].reason, HasSubstr("wrong at size 8192"));
  EXPECT_THAT(rows[3].reason, HasSubstr("at a new size it takes"));
  EXPECT_EQ(race_all(quick)[0].reason, "");
}

}  // namespace
}  // namespace photofinish::test
