// The measuring engine on a real card.
#include <gmock/gmock.h>

#include <iostream>
#include <thread>

#include "app/engine/race.hpp"
#include "app/machine/gpu/cuda.hpp"
#include "app/machine/gpu/timers.hpp"
#include "kernels/probes/probes.hpp"
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/faults.hpp"

namespace photofinish::test {
namespace {

class GpuEngine : public OnCard<> {
 protected:
  /// Races one variant, which has no output to get wrong.
  VariantResult race_alone(const std::function<void()>& enqueue) {
    const auto workload = [&](Case& c) {
      c.judge(c.output<std::uint8_t>("nothing", 1), [](auto) { return true; });
      c.gpu("alone", [&](Call) { enqueue(); });
    };
    return ReadyCase({"timer", workload}, {})
        .race(sides(), {.cache = CacheState::warm, .transfers = false})
        .at(0);
  }
};

TEST_F(GpuEngine, ReadsAKernelOfKnownDuration) {
  if (card.info.compute_capability != "9.0")
    GTEST_SKIP() << "this card's own clock may be too coarse to know a duration by";
  for (const double known_ns : {2e3, 1e4, 1e5, 3e5, 1e6, 1e7}) {
    const Timing timing = race_alone([&] {
                            kernels::spin(static_cast<std::uint64_t>(known_ns), nullptr, stream());
                          }).timing.value();
    std::cout << known_ns << " ns reads as " << timing.time_ns.median - known_ns << " ns more\n";
    EXPECT_EQ(timing.timer, "graph-events");
    EXPECT_NEAR(timing.time_ns.median, known_ns, 1000 + 0.001 * known_ns);
  }
}

TEST_F(GpuEngine, KeepsTheRestoringOfAnInPlaceBufferOutOfTheTime) {
  if (card.info.compute_capability != "9.0")
    GTEST_SKIP() << "this card's own clock may be too coarse to know a duration by";
  // The large one takes many times longer to restore than the call takes, and has a single set.
  for (const int bytes : {1 << 10, 1 << 20, 1 << 28}) {
    const auto workload = [&](Case& c) {
      c.judge(c.in_out<std::uint8_t>("kept", bytes), [](auto) { return true; });
      c.gpu("alone", [](Call call) { kernels::spin(10'000, nullptr, call.stream); });
    };
    const Timing timing = ReadyCase({"timer", workload}, {})
                              .race(sides(), {.stopping = {.budget_ns = 0.3e9}, .transfers = false})
                              .at(0)
                              .timing.value();
    std::cout << "10000 ns beside " << bytes << " bytes reads as " << timing.time_ns.median << " ns\n";
    EXPECT_NEAR(timing.time_ns.median, 10'000, 3000);
  }
}

TEST_F(GpuEngine, GatesWhatItCannotCapture) {
  const VariantResult result = race_alone([&] {
    static_cast<void>(cudaStreamQuery(stream()));  // Not allowed while capturing.
    kernels::spin(10'000, nullptr, stream());
  });
  EXPECT_EQ(result.timing.value().timer, "gated-events");
  EXPECT_GE(result.timing.value().time_ns.median, 9'000);
}

TEST_F(GpuEngine, DoesNotHangOnACallThatWaitsForTheCard) {
  const VariantResult result = race_alone([&] {
    kernels::spin(10'000, nullptr, stream());
    gpu::finish(stream());
  });
  EXPECT_EQ(result.timing.value().timer, "events");
}

TEST_F(GpuEngine, CountsTheHostsWorkThoughTheCardIsLateToStart) {
  const auto timer = gpu::make_event_timer(
      {[](const Call&) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }}, stream());
  kernels::spin(20'000'000, nullptr, stream());
  EXPECT_GE(timer->time(std::array{Batch{0, 1}}).front(), 2e6);
}

TEST_F(GpuEngine, GivesNoTimeToALaunchThatWasRefused) {
  const VariantResult result =
      race_alone([&] { kernels::copy_bytes(nullptr, nullptr, 0, stream()); });  // An empty grid.
  EXPECT_EQ(result.status, Status::failed);
  EXPECT_THAT(result.reason, testing::HasSubstr("cudaErrorInvalid"));
}

TEST_F(GpuEngine, RefusesPlantedFaults) {
  expect_faults_refused(sides(), "gpu-naive", [](std::byte* address, std::byte value, Stream stream) {
    gpu::check(cudaMemsetAsync(address, static_cast<int>(value), 1, stream));
  });
}

}  // namespace
}  // namespace photofinish::test
