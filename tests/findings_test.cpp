// What the report concludes from given figures.
#include <gmock/gmock.h>

#include "app/report/findings/advice.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/formats/formats.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "tests/helpers/records.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

Timing& timing_of(VariantResult& variant) { return variant.timing.value(); }

TEST(Stream, IsHeldAgainstOneDirectionAndAgainstBoth) {
  CaseResult result = duel(8, 1e6, 1e4, 3e5);
  result.transfers = {{HostMemory::pinned, within(2e5), within(1e5), within(2.25e5)}};
  timing_of(result.variants[1]).stream_frames_per_s = within(4000);
  EXPECT_THAT(stream_sentence(result),
              HasSubstr("4,000 frames a second: 80% of what the slower direction carries alone, "
                        "and 90% of both at once."));
}

TEST(Answer, IsInWords) {
  CaseResult result = duel(8, 1e6, 1e4, 5e5);
  timing_of(result.variants[1]).other_memory_end_to_end_speedup = Speedup{within(0.5, 0.02)};
  EXPECT_EQ(
      answer(result),
      "gpu-tuned is fastest. It runs at 100× (99.9–100) the speed of cpu-tuned; with transfers, at 2.00× "
      "(2.00–2.00) from pinned memory and 0.500× (0.490–0.510) from pageable. The job is bound by memory "
      "bandwidth, and gpu-tuned reaches 90% of that ceiling.");
  result.variants.push_back(finisher("npp", 1.005e4, 5e5, 1e6));
  EXPECT_THAT(answer(result), HasSubstr("gpu-tuned ties for first with npp."));
}

TEST(CaseView, FitsTheTerminalSlowestFirst) {
  CaseResult result = duel(8, 1e6, 1e4, 5e5);
  result.variants.push_back(finisher("gpu-naive", 1e10, 1e10, 1e6));
  result.variants.back().block = "1024x1";
  result.variants.push_back({.name = "gpu-tiled",
                             .side = Processor::gpu,
                             .status = Status::wrong,
                             .reason = std::string(60, 'x') + " " + std::string(60, 'y')});
  const Document view = case_view(result, machine_with_card());
  for (const std::string& line : lines_of(to_terminal(view))) EXPECT_LE(display_width(line), 100U) << line;
  EXPECT_THAT(to_terminal(view), testing::ContainsRegex("cpu-tuned.*gpu-tiled +wrong.*gpu-naive.*gpu-tuned"));
  EXPECT_THAT(to_terminal(view, true), HasSubstr("\x1b[1;32m  gpu-tuned"));
}

std::string break_even_of(const std::vector<CaseResult>& cases) {
  return std::get<Paragraph>(break_even_view(sweeps_of(cases).at(0), machine_with_card()).at(0)).text;
}

TEST(BreakEven, IsTheSizeFromWhichTheGpuKeepsWinning) {
  // Out of order, with a tie at 64. At 256, each call saves a millisecond of the second that start-up took.
  EXPECT_EQ(
      break_even_of({duel(256, 2e6, 1e4, 1e6), duel(32, 500, 1000, 1e4), duel(64, 1005, 1000, 1e4),
                     duel(128, 9000, 1000, 1e4)}),
      "Break-even for blur: kernel only, the GPU wins from 128 up, and not at 64. With transfers from pinned "
      "memory, it "
      "wins from 256 up, and not at 128. At 256, its start-up of 1.00 s is paid back after 1,000 calls.");
}

TEST(BreakEven, MayBeNeverOrAlwaysOrNeither) {
  EXPECT_THAT(break_even_of({duel(1, 20, 10, 30), duel(2, 20, 10, 30)}),
              testing::ContainsRegex("wins at every size, from 1\\. .*never wins in this range\\.$"));
  EXPECT_THAT(break_even_of({duel(1, 20, 10, 30), duel(2, 5, 10, 30)}),
              HasSubstr("some sizes, but not at the largest, 2"));
  EXPECT_THAT(break_even_of({duel(1, 20, 10, 30), duel(2, 5, 10, 30), duel(4, 20, 10, 30)}),
              HasSubstr("from 4 up, and not at 2, though at some smaller sizes"));
}

TEST(BreakEven, NeedsBothSides) {
  std::vector cases{duel(1, 20, 10, 30), duel(2, 20, 10, 30)};
  for (CaseResult& result : cases) result.variants.pop_back();
  EXPECT_TRUE(break_even_view(sweeps_of(cases).at(0), {}).empty());
}

std::string step_for(const CaseResult& result) {
  return advise(result, machine_with_card()).value_or(Advice{"none"}).step;
}

TEST(Advice, FollowsFromTheFigures) {
  EXPECT_EQ(step_for(duel(8, 1e3, 2e3, 9e3)), "stay on the CPU");
  EXPECT_EQ(step_for(duel(8, 5e3, 2e3, 9e3)), "keep the data on the card");
  EXPECT_EQ(step_for(duel(8, 1e6, 2e3, 9e3)), "keep the data on the card");

  CaseResult result = duel(8, 1e6, 8e3, 9e3);
  VariantResult& gpu = result.variants[1];
  EXPECT_EQ(step_for(result), "stop");
  timing_of(gpu).ceiling.fraction = 0.3;
  EXPECT_EQ(step_for(result), "profile");
  gpu.block = "10x10";
  gpu.launches = {{.block = {10, 10, 1}, .idle_lanes = 0.22}};
  EXPECT_EQ(step_for(result), "change the block");
  timing_of(gpu).ceiling.bound = Bound::launch;
  EXPECT_EQ(step_for(result), "batch");

  result.variants.pop_back();
  timing_of(result.variants[0]).ceiling.fraction = 0.3;
  EXPECT_EQ(step_for(result), "none");
}

}  // namespace
}  // namespace photofinish::test
