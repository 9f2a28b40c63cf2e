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
using testing::HasSubstr;

std::string break_even_of(const std::vector<CaseResult>& cases) {
  return break_even_answer(sweeps_of(cases).at(0), machine_with_card());
}

std::string printed_sweep(const std::vector<CaseResult>& cases) {
  return to_terminal(sweep_view(sweeps_of(cases).at(0), machine_with_card()));
}

TEST(BreakEven, IsGivenForTheKernelAndForBothKindsOfMemory) {
  // Out of order, with a tie at 64. At 256, each call saves a millisecond of the second that start-up took.
  EXPECT_EQ(
      break_even_of({with_pageable(cpu_and_gpu(256, 2e6, 1e4, 1e6), 3e6), cpu_and_gpu(32, 500, 1000, 1e4),
                     cpu_and_gpu(64, 1005, 1000, 1e4), cpu_and_gpu(128, 9000, 1000, 1e4),
                     with_pageable(cpu_and_gpu(512, 9e6, 1e4, 1e6), 3e6)}),
      "Break-even for blur: kernel only, the GPU wins from 128 to 512, but not at 32 and 64. With transfers "
      "from "
      "pinned memory, it wins from 256 to 512, but not at 32 to 128; at 256, its start-up of 1.00 s is paid "
      "back after 1,000 calls. With transfers from pageable memory, it wins at 512, but not at 256.");
}

TEST(BreakEven, MayBeNeverOrAlwaysOrNeither) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30), cpu_and_gpu(4, 20, 10, 30)};
  EXPECT_THAT(break_even_of(cases), ContainsRegex("wins from 1 to 4\\. .*wins at none of these sizes\\.$"));
  cases[1] = cpu_and_gpu(2, 5, 10, 30);
  EXPECT_THAT(break_even_of(cases), HasSubstr("wins at 1 and 4, but not at 2."));
  timing_of(cases[2], 1).speedup = Speedup{{2, {0.9, 3}}, "cpu-tuned"};
  EXPECT_THAT(break_even_of(cases), HasSubstr("wins at 1, but not at 2, and is undecided at 4."));
}

TEST(BreakEven, NeedsBothSides) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30)};
  for (CaseResult& result : cases) result.variants.pop_back();
  EXPECT_EQ(break_even_of(cases), "");
  EXPECT_EQ(break_even_of({gpu_and_library(1, 10, 20), gpu_and_library(2, 10, 20)}), "");
}

TEST(SweepView, ShowsTwoVariantsAgainstEachOtherAtEverySize) {
  const std::vector cases{gpu_and_library(16, 100, 200), gpu_and_library(32, 300, 300),
                          gpu_and_library(64, 800, 400)};
  EXPECT_THAT(printed_sweep(cases),
              AllOf(ContainsRegex("time of a call +gpu-tuned +cublas\n +16 +100 ns +200 ns\n"),
                    ContainsRegex("16 +2.00× +baseline\n +32 +tie +baseline\n +64 +0.500× +baseline\n")));
  EXPECT_THAT(to_markdown("", page_view({.machine = machine_with_card(), .cases = cases})),
              ContainsRegex(
                  "## The answers\n\n[^\n]*At 16, gpu-tuned is fastest. At 32, gpu-tuned and cublas tie for "
                  "fastest. At 64, cublas is fastest."));
}

TEST(SweepView, GivesEachWarningOnceWithTheRangeOfItsFigure) {
  std::vector cases{cpu_and_gpu(1, 20, 10, 30), cpu_and_gpu(2, 20, 10, 30), cpu_and_gpu(4, 20, 10, 30)};
  cases[0].warnings = {{"two-speeds", "Uncertain by 69%", "Wait."},
                       {"few-rounds", "No 95% interval: gpu-naive 8x8", "Go on."}};
  cases[1].warnings = {{"two-speeds", "Uncertain by 100%", "Wait."},
                       {"few-rounds", "No 95% interval: cpu-tuned", "Go on."}};
  cases[2].warnings = {{"two-speeds", "Uncertain by 54%", "Wait."}, {"busy-gpu", "In use", "Find it."}};
  EXPECT_THAT(printed_sweep(cases), HasSubstr("  Warning: At every size: Uncertain by 54–100%. Wait.\n"
                                              "  Warning: At 1 and 2: No 95% interval. Go on.\n"
                                              "  Warning: At 4: In use. Find it.\n"));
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
