// What the report concludes from one job at several sizes.
#include <gmock/gmock.h>

#include "app/report/formats/formats.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "tests/helpers/records.hpp"

namespace photofinish::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

/// On the card, from pinned memory and from pageable memory. Empty without such a table.
std::vector<std::string> break_even_of(const std::vector<CaseResult>& cases) {
  for (const Element& element : answer_view(sweeps_of(cases))) {
    if (const auto* grid = std::get_if<Grid>(&element))
      return {grid->rows.at(0).cells.begin() + 1, grid->rows.at(0).cells.end()};
  }
  return {};
}

std::string printed_sweep(const std::vector<CaseResult>& cases) {
  return to_terminal(sweep_view(sweeps_of(cases).at(0), machine_with_card()));
}

TEST(BreakEven, IsGivenForTheKernelAndForBothKindsOfMemory) {
  // Out of order, with a tie at 64. At 256, each call saves a millisecond of the second that start-up took.
  const std::vector cases{with_pageable(cpu_and_gpu(256, 2e6, 1e4, 1e6), 3e6),
                          cpu_and_gpu(32, 500, 1000, 1e4), cpu_and_gpu(64, 1005, 1000, 1e4),
                          cpu_and_gpu(128, 9000, 1000, 1e4),
                          with_pageable(cpu_and_gpu(512, 9e6, 1e4, 1e6), 3e6)};
  EXPECT_THAT(break_even_of(cases), ElementsAre("from 128", "from 256", "from 512 (32 to 128 not timed)"));
  EXPECT_THAT(printed_sweep(cases),
              AllOf(ContainsRegex("\n  256 [^\n]*1,000 calls\n"), testing::Not(HasSubstr(" - "))));
}

TEST(BreakEven, MayBeNeverOrAlwaysOrNeither) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30), cpu_and_gpu(4, 20, 10, 30)};
  EXPECT_THAT(break_even_of(cases), ElementsAre("at every size", "at no size", "not timed"));
  cases[1] = cpu_and_gpu(2, 5, 10, 30);
  timing_of(cases[2], 1).routes[0].end_to_end_speedup = Speedup{{2, {0.9, 3}}, "cpu-tuned"};
  EXPECT_THAT(break_even_of(cases), ElementsAre("at 1 and 4", "undecided at 4", "not timed"));
}

/// Products in order of their work. The GPU loses at the first, and wins at the others.
std::vector<CaseResult> products(const std::vector<std::string>& sizes) {
  std::vector<CaseResult> cases;
  for (const std::string& size : sizes) {
    CaseResult result = cpu_and_gpu(static_cast<int>(cases.size()) + 1, cases.empty() ? 5 : 20, 10, 30);
    result.workload = "matmul";
    result.params.size = size;
    cases.push_back(result);
  }
  return cases;
}

TEST(BreakEven, IsOneSizeOnlyWhereNoSideShrinks) {
  EXPECT_EQ(break_even_of(products({"8x8x8", "64x64x64", "64x64x512", "512x512x512"})).at(0), "from 64");
  EXPECT_EQ(break_even_of(products({"8x8x8", "64x64x64", "1x1024x1024", "512x512x512"})).at(0),
            "at 64, 1x1024x1024 and 512");
}

TEST(SizesText, GivesARangeOnlyWhereNoSideShrinks) {
  const std::vector cases =
      products({"8x8x8", "16x16x16", "96x96x96", "128x128x128", "64x64x1024", "256x256x256"});
  const Sweep sweep = sweeps_of(cases).at(0);
  EXPECT_EQ(sizes_text({sweep.begin() + 1, sweep.end()}, sweep), "16 to 128, 64x64x1024 and 256");
  EXPECT_EQ(sweep_title(sweep), "matmul at 6 shapes");
  EXPECT_EQ(sweep_title({sweep.begin(), sweep.begin() + 4}), "matmul 8 to 128");
}

TEST(SizesText, CountsWhatALongListLeavesOut) {
  std::vector<std::string> sizes;
  for (int side = 1; side <= 12; ++side) sizes.push_back(fmt::format("{}x{}", side, 30 - side));
  const std::vector cases = products(sizes);
  const Sweep sweep = sweeps_of(cases).at(0);
  EXPECT_THAT(sizes_text({sweep.begin(), sweep.begin() + 9}, sweep), testing::EndsWith(" 8x22 and 9x21"));
  EXPECT_THAT(sizes_text({sweep.begin(), sweep.begin() + 11}, sweep), testing::EndsWith(" 8x22 and 3 more"));
}

TEST(BreakEven, NeedsBothSides) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30)};
  for (CaseResult& result : cases) result.variants.pop_back();
  EXPECT_THAT(break_even_of(cases), ElementsAre());
  EXPECT_THAT(break_even_of({gpu_and_library(1, 10, 20), gpu_and_library(2, 10, 20)}), ElementsAre());
}

TEST(SweepView, ShowsTwoVariantsAgainstEachOtherAtEverySize) {
  const std::vector cases{gpu_and_library(16, 100, 200), gpu_and_library(32, 300, 300),
                          gpu_and_library(64, 800, 400)};
  EXPECT_THAT(printed_sweep(cases),
              AllOf(ContainsRegex("time of a call +gpu-tuned +cublas\n +16 +100 ns +200 ns\n"),
                    ContainsRegex("16 +2.00× +baseline\n +32 +tie +baseline\n +64 +0.500× +baseline\n")));
  EXPECT_THAT(to_markdown("", page_view({.machine = machine_with_card(), .cases = cases})),
              ContainsRegex("## The answers.*gpu-tuned is 2.00 times faster than cublas at 16.*ties at "
                            "32.*2.00 times slower at 64"));
}

TEST(SweepView, GivesEachWarningOnce) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30), cpu_and_gpu(4, 20, 10, 30)};
  cases[0].warnings = {{"busy-cpu", "Work on 0.6 cores", "Wait."}, {"few-rounds", "No interval", "Go on."}};
  cases[1].warnings = {{"busy-cpu", "Work on 0.9 cores", "Wait."}, {"few-rounds", "No interval", "Go on."}};
  cases[2].warnings = {{"busy-cpu", "Work on 0.5 cores", "Wait."}, {"busy-gpu", "In use", "Find it."}};
  EXPECT_THAT(printed_sweep(cases),
              HasSubstr("  Warning: At 4, and likewise at all the others, work on 0.5 cores. Wait.\n"
                        "  Warning: At 1 and 2, no interval. Go on.\n"
                        "  Warning: At 4, in use. Find it.\n"));
}

TEST(SweepView, KeepsApartWarningsAboutDifferentVariants) {
  std::vector cases{gpu_and_library(1, 10, 20), gpu_and_library(2, 10, 20), gpu_and_library(4, 10, 20)};
  cases[0].warnings = cases[1].warnings = {{"wide-interval", "The time changed: cublas", "Go on."}};
  cases[2].warnings = {{"wide-interval", "The time changed: gpu-tuned", "Go on."}};
  EXPECT_THAT(printed_sweep(cases), HasSubstr("  Warning: At 1 and 2, the time changed: cublas. Go on.\n"
                                              "  Warning: At 4, the time changed: gpu-tuned. Go on.\n"));
}

TEST(SweepView, TakesSizesOfOneTwoOrThreeDimensions) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30), cpu_and_gpu(3, 20, 10, 30)};
  cases[0].params.size = "67108864";
  cases[1].params.size = "1000x300";
  cases[2].params.size = "7x7x9";
  EXPECT_THAT(printed_sweep(cases),
              ContainsRegex("67108864 +gpu-tuned.*1000x300 +gpu-tuned.*7x7x9 +gpu-tuned"));
}

TEST(SweepView, SplitsTablesThatAreTooWideForTheTerminal) {
  std::vector<CaseResult> cases;
  for (int size = 1; size <= 12; ++size) {
    CaseResult& result = cases.emplace_back(cpu_and_gpu(size, 1e6, 1e3, 1e4));
    for (int i = 0; i < 12; ++i)
      result.variants.push_back(timed_variant(fmt::format("gpu-{}", i), 1e3 * (2 + i + size), 1e5, 1e6));
  }
  const std::string text = printed_sweep(cases);
  for (const std::string& line : lines_of(text)) EXPECT_LE(display_width(line), 100U) << line;
  EXPECT_THAT(text, ContainsRegex("time of a call.*time of a call[^\n]* 12\n.*gpu-11[^\n]* 25.0 µs\n"));
}

}  // namespace
}  // namespace photofinish::test
