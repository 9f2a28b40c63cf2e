// Which rungs race, and what is concluded from their times.
#include "app/record/ladder.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/findings/advice.hpp"
#include "app/report/formats/formats.hpp"
#include "app/report/views/views.hpp"
#include "tests/helpers/program.hpp"
#include "tests/helpers/records.hpp"

namespace photofinish::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Each rung is twice as fast as the one before, and the first takes 128 ms.
CaseResult ladder_with_kernel(double own_ns) {
  CaseResult result{.workload = "matmul", .params = {.size = "1024x1024x1024"}, .work = {2e9, 1.2e7}};
  const auto add = [&](const std::string& name, double time_ns) {
    Timing& timing = result.variants.emplace_back(timed_variant(name, time_ns, time_ns, 1)).timing.value();
    timing.speedup = timing.routes[0].end_to_end_speedup = std::nullopt;
    timing.ceiling.fraction = 0.1;
  };
  for (std::size_t i = 0; i < ladder.size(); ++i) add(std::string(ladder.at(i).variant), 128e6 / (1 << i));
  add("user-mine", own_ns);
  result.variants.back().kernel.emplace();
  return result;
}

Advice advice_for(const CaseResult& result) { return advise(result, machine_with_card()).at(0); }

TEST(Ladder, NamesTheFirstRungThatIsClearlyFaster) {
  EXPECT_THAT(advice_for(ladder_with_kernel(66e6)).evidence,
              AllOf(HasSubstr("keeps up with gpu-naive, but not with gpu-tiled, which runs at 2.06×"),
                    HasSubstr("shares tiles"), HasSubstr("kernels/matmul/ladder/3_tiled.cu")));
  EXPECT_THAT(advice_for(ladder_with_kernel(80e6)).evidence, HasSubstr("2_naive.cu"));
  EXPECT_THAT(advice_for(ladder_with_kernel(1.5e6)).evidence, HasSubstr("register_tiles.cuh"));
}

TEST(Ladder, HasNoIdeaToOfferAboveItsTopOrBelowItsFoot) {
  EXPECT_EQ(advice_for(ladder_with_kernel(1e6)).step, "explain");
  EXPECT_EQ(advice_for(ladder_with_kernel(500e6)).step, "explain");
}

TEST(Ladder, PassesOverARungWithNoTimeButNeedsAllEntered) {
  CaseResult result = ladder_with_kernel(100e6);
  result.variants[0] = {.name = "gpu-uncoalesced", .side = Processor::gpu, .reason = "too slow"};
  EXPECT_THAT(advice_for(result).evidence, HasSubstr("user-mine is below gpu-naive"));
  result.variants.erase(result.variants.begin());
  EXPECT_EQ(advice_for(result).step, "explain");
  EXPECT_TRUE(ladder_chart(result).empty());
}

TEST(Ladder, DrawsAKernelAfterTheLastRungThatItKeepsUpWith) {
  EXPECT_THAT(std::get<Chart>(ladder_chart(ladder_with_kernel(30e6)).at(0)).svg,
              testing::ContainsRegex("3\\. gpu-tiled.*2\\.00×.*user-mine.*4\\. gpu-coarsened"));
}

TEST(Ladder, IsTheAnswerWhereNoKernelOfTheUsersRaces) {
  CaseResult result = ladder_with_kernel(1);
  result.variants.pop_back();
  EXPECT_THAT(
      to_terminal(sweep_view({&result}, machine_with_card())),
      AllOf(testing::ContainsRegex("Ladder In 7 steps.*128 times faster.*gpu-naive +2.00× .*coalesce"),
            Not(HasSubstr("Next"))));
}

TEST(Ladder, IsSpeltOutWithoutRepeatingARung) {
  const std::vector<std::string> names = with_ladder_spelt_out({"gpu-tuned", "ladder", "cublas"});
  EXPECT_EQ(names.size(), ladder.size() + 1);
  EXPECT_THAT(with_ladder_spelt_out({"cublas"}), ElementsAre("cublas"));
}

TEST_F(Program, RacesTheStepsBetweenOnlyWhenAsked) {
  const Outcome usual =
      shell("CUDA_VISIBLE_DEVICES= photofinish run matmul --size 8 --iterations 1 --json -");
  EXPECT_THAT(usual.out, AllOf(HasSubstr("gpu-tiled"), Not(HasSubstr("gpu-coarsened"))));
  expect_refusal("run blur --variants ladder", "'ladder' is not a variant of blur");
  expect_refusal("run matmul --baseline ladder", "name a rung");
}

}  // namespace
}  // namespace photofinish::test
