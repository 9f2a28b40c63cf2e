// The measuring engine on a real card.
#include <gmock/gmock.h>

#include <iostream>

#include "app/gpu/cuda.hpp"
#include "app/measure/race.hpp"
#include "kernels/probes/probes.hpp"
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/faults.hpp"

namespace photofinish::test {
namespace {

class GpuEngine : public OnCard<> {
 protected:
  /// Races one variant, which has no output to get wrong.
  VariantResult race_alone(const std::function<void()>& enqueue) {
    const Job job{.output_bytes = 1,
                  .poison = [](Bytes) {},
                  .judge = [](ConstBytes) { return Accuracy{}; },
                  .variants = {{{.side = Processor::gpu}, [&](const Setting&) {
                                  return Runner{[&](const Operands&) { enqueue(); }};
                                }}}};
    return race(job, sides(), {.cache = CacheState::warm, .transfers = false}).variants.at(0);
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

TEST_F(GpuEngine, GivesNoTimeToALaunchThatWasRefused) {
  const VariantResult result =
      race_alone([&] { kernels::copy_bytes(nullptr, nullptr, 0, stream()); });  // An empty grid.
  EXPECT_EQ(result.status, Status::failed);
  EXPECT_THAT(result.reason, testing::HasSubstr("cudaErrorInvalid"));
}

TEST_F(GpuEngine, RefusesPlantedFaults) {
  expect_faults_refused(
      sides(), "gpu-naive", [](const std::byte* address, std::byte value, const Setting& setting) {
        gpu::check(
            cudaMemsetAsync(const_cast<std::byte*>(address), static_cast<int>(value), 1, setting.stream));
      });
}

}  // namespace
}  // namespace photofinish::test
