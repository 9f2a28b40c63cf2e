// A variant that has several ways to do its work.
#include <gtest/gtest.h>

#include "app/machine/host_side.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

/// The first way is slow, the second quick and wrong, and the third in between.
TEST(Alternatives, TheFastestThatIsRightRaces) {
  static double now_ns = 0;
  const Workload workload{"ways", [](Case& c) {
                            const auto out = c.output<int>("out", 1);
                            const auto way = [out](double time_ns, int value) {
                              return [=](Call call) {
                                now_ns += time_ns;
                                *call[out] = value;
                              };
                            };
                            c.answer(way(0, 7));
                            c.cpu("row", [=](photofinish::Setup& setup) {
                              setup.prepared.alternatives = {{"the first", way(6e5, 7)},
                                                             {"the second", way(1e5, 8)},
                                                             {"the third", way(2e5, 7)}};
                              return way(6e5, 7);
                            });
                          }};
  HostSide cpu(1 << 20, [] { return now_ns; });
  const VariantResult result =
      ReadyCase(workload, {}).race({&cpu}, {.stopping = {.iterations = 6}, .cache = CacheState::warm}).at(0);
  EXPECT_EQ(result.timing.value().time_ns.median, 2e5);
  EXPECT_EQ(result.note, "with the third, which was 3.00× as fast as the first");
}

}  // namespace

}  // namespace photofinish::test
