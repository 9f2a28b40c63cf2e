// What the report concludes from one case's figures.
#include <gmock/gmock.h>

#include "app/report/findings/advice.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/formats/csv.hpp"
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
using testing::Not;

std::string printed(const CaseResult& result) {
  return to_terminal(sweep_view({&result}, machine_with_card()));
}

/// Its paragraphs, a line each.
std::string answer(const CaseResult& result) {
  const Sweep sweep{&result};
  std::string text;
  for (const Element& element : answer_view({&sweep, 1})) {
    const auto& paragraph = std::get<Paragraph>(element);
    text += (paragraph.label.empty() ? "" : paragraph.label + ": ") + paragraph.text + "\n";
  }
  return text;
}

CaseResult with_variant(CaseResult result, const std::string& name, double time_ns, bool library) {
  result.variants.push_back(
      timed_variant(name, time_ns, name.starts_with("cpu") ? time_ns : time_ns + 4e5, 1e6));
  result.variants.back().library = library;
  if (name.starts_with("user")) result.variants.back().kernel.emplace();
  return result;
}

TEST(Stream, IsHeldAgainstTheBus) {
  CaseResult result = cpu_and_gpu(8, 1e6, 1e4, 3e5);
  result.transfers = {{HostMemory::pinned, within(2e5), within(1e5), within(2e5)}};
  timing_of(result, 1).stream_frames_per_s = within(4000);
  EXPECT_THAT(stream_sentence(result), HasSubstr("4,000 frames a second; the bus could carry 5,000."));
  timing_of(result, 1).stream_frames_per_s = within(5100);
  EXPECT_THAT(stream_sentence(result), HasSubstr("which is all that the bus can carry."));
}

TEST(Answer, IsInWordsAndSetsWinsApartFromLosses) {
  CaseResult result =
      with_variant(with_pageable(cpu_and_gpu(8, 1e6, 1e4, 5e5), 5e6), "cpu-library", 1e7, true);
  result.params.values["channels"] = 1.0;
  EXPECT_THAT(
      lines_of(answer(result)),
      ElementsAre(
          "Loses: From a cv::Mat, the GPU is 5.00 times slower than the best CPU code at blur (4.99–5.01).",
          "Wins: From pinned memory, the GPU is 2.00 times faster.",
          "Wins: With the data on the card, the GPU is 100 times faster (99.9–100).",
          AllOf(HasSubstr("cpu-tuned (photofinish's own"), HasSubstr("90% of its ceiling"),
                HasSubstr("Against cpu-library, it is 2.00 times faster from a cv::Mat"))));
  EXPECT_THAT(to_terminal(sweep_view({&result}, {}), true), ContainsRegex("35m  Loses.*32m  Wins.*variant"));
}

TEST(Answer, IsAboutTheUsersKernel) {
  CaseResult result =
      with_variant(with_variant(cpu_and_gpu(8, 1e6, 1e4, 5e5), "npp", 2e4, true), "user-my", 8e4, false);
  result.variants.back().note = "the launch is that of its main(); it has a border rule of its own";
  timing_of(result, 3).ceiling.fraction = 0.11;
  timing_of(result, 3).host_ns = Latency{within(3e4)};
  timing_of(result, 3).kernel_ns = within(5e4);
  EXPECT_THAT(
      lines_of(answer(result)),
      ElementsAre("Loses: user-my is 4.00 times slower than npp at blur.",
                  ContainsRegex("^It takes 80.0 µs, and reaches 11% of its ceiling.*12.5 times faster"),
                  ContainsRegex(
                      "^Note: .*30.0 µs of work on the host.*50.0 µs. The launch is .*\\. It has a border")));
  EXPECT_THAT(printed(result), AllOf(Not(ContainsRegex("border.*border")), Not(HasSubstr("Keep the data"))));
  result.variants.back().timing.reset();
  result.variants.back().status = Status::wrong;
  EXPECT_EQ(answer(result), "user-my is wrong.\n");
}

TEST(Answer, CallsAWideIntervalUndecidedThoughAnOlderFileSaysTie) {
  CaseResult result = cpu_and_gpu(8, 1e6, 0.9e6, 2e6);
  timing_of(result, 1).routes[0].end_to_end_speedup = Speedup{{0.465, {0.3, 1.2}}, "cpu-tuned", true};
  EXPECT_THAT(answer(result),
              ContainsRegex("^Unsure: From pinned memory.*not clearly faster or slower.*0.300–1.20"));
  EXPECT_THAT(printed(result),
              AllOf(ContainsRegex("0.465×\\?.*undecided: .*--max-time"), Not(HasSubstr("tie"))));
}

TEST(Summary, SaysOnceWhatCasesShareAndWhichVerdictsCouldTurn) {
  Record record{.complete = true, .machine = machine_with_card()};
  record.machine.cpu.virtual_machine = true;
  for (const auto& [workload, end_to_end_ns] : {std::pair("gray", 9e5), {"blur", 5e6}, {"sobel", 2e5}}) {
    CaseResult& result = record.cases.emplace_back(cpu_and_gpu(8, 1e6, 1e4, end_to_end_ns));
    result.workload = workload;
    result.warnings = {{"busy-gpu", "Another process is there", "Find it."}};
    timing_of(result, 0).turns[0].samples_ns = {1.3e6};
  }
  EXPECT_THAT(
      to_terminal(terminal_view(record)),
      AllOf(ContainsRegex("1.11 to 5.00 times faster than the best CPU code at gray[ \n]+and[ \n]+sobel"),
            ContainsRegex("cores are shared.*30%.*Close enough to turn: gray from pinned memory\\."),
            HasSubstr("Warning: Another process is there"),
            Not(ContainsRegex("nother process.*nother process")),
            Not(ContainsRegex("eep the data.*eep the data"))));
}

TEST(Summary, OfAProfiledRunReadsAsASuccess) {
  const CaseResult result{.workload = "blur", .variants = {{.name = "cpu-tuned", .skip = Skip::profiled}}};
  EXPECT_THAT(
      to_terminal(terminal_view(
          {.complete = true, .profiled = true, .machine = machine_with_card(), .cases = {result}})),
      AllOf(ContainsRegex("Ready +cpu-tuned gave the right answer.*ncu --nvtx"), Not(HasSubstr("skipped"))));
}

TEST(Answer, AsksForMoreTimeOnlyIfThatCouldDecide) {
  CaseResult result = cpu_and_gpu(8, 1e6, 0.8e6, 0.9e6);
  timing_of(result, 1).speedup = Speedup{{1.25, {0.8, 1.9}}, "cpu-tuned"};
  EXPECT_THAT(printed(result), HasSubstr("raise --max-time"));
  timing_of(result, 0).turns[0].samples_ns = {0.7e6};
  EXPECT_THAT(printed(result), AllOf(HasSubstr("quick rounds"), Not(HasSubstr("--max-time"))));
}

TEST(Answer, ShowsNoShareAboveTheCeilingAsALimit) {
  CaseResult result = cpu_and_gpu(8, 1e6, 8e3, 9e3);
  timing_of(result, 1).ceiling.fraction = 1.37;
  EXPECT_THAT(to_markdown("", page_view({.machine = machine_with_card(), .cases = {result}})),
              AllOf(HasSubstr(">100%"), HasSubstr("beats its ceiling"), HasSubstr("not the limit"),
                    Not(HasSubstr("137"))));
}

TEST(Answer, OpensThePageWithWhoKeepsUp) {
  CaseResult result = cpu_and_gpu(100, 12e6, 1e5, 1e6);
  timing_of(result, 0).paced = Paced{100, {12e6, 13e6, 14e6}, 50, 50};
  timing_of(result, 1).paced = Paced{100, {1e6, 2e6, 3e6}, 50, 0};
  const std::string page =
      to_html("", page_view({.complete = true, .machine = machine_with_card(), .cases = {result}}));
  EXPECT_THAT(
      page.substr(0, page.find("<table")),
      HasSubstr(
          "a frame has 10.0<span class=\"whole\"> ms</span>. gpu-tuned keeps up; cpu-tuned falls behind."));
}

TEST(Answer, LeavesWhoKeepsUpUndecidedAfterOneIteration) {
  CaseResult result = cpu_and_gpu(100, 90e6, 1e5, 1e6);
  timing_of(result, 0).paced = Paced{100, {90e6, 90e6, 90e6}, 1, 1};
  timing_of(result, 1).paced = Paced{100, {1e6, 2e6, 3e6}, 6, 0};
  const auto verdict = [&] { return to_markdown("", job_view(result).answer); };
  EXPECT_THAT(verdict(), HasSubstr("gpu-tuned keeps up; cpu-tuned falls behind."));

  timing_of(result, 1).paced = Paced{100, {1e6, 1e6, 1e6}, 1, 0};
  timing_of(result, 1).turns.resize(1);
  EXPECT_THAT(verdict(),
              AllOf(ContainsRegex("Who keeps up is undecided: .*--iterations"), Not(HasSubstr("gpu-tuned"))));
}

TEST(Answer, NeverRestsOnAnImpossibleTime) {
  CaseResult result = cpu_and_gpu(8, 1e6, 1e4, 5e5);
  result.variants.push_back(timed_variant("user-cheat", 1e3, 4e5, 1e6));
  timing_of(result, 2).ceiling = {Bound::compute, 7.44};
  timing_of(result, 2).impossible = true;
  const Record record{.machine = machine_with_card(), .cases = {result}};
  EXPECT_THAT(answer(result), HasSubstr("That is gpu-tuned"));
  EXPECT_THAT(printed(result), ContainsRegex("user-cheat +impossible: 1.00 µs is 7.44× as fast as"));
  EXPECT_THAT(to_html("", page_view(record)),
              AllOf(HasSubstr("user-cheat has an impossible time"), Not(HasSubstr("user-cheat</text>")),
                    Not(HasSubstr("1,000×"))));
  EXPECT_THAT(to_csv(record), ContainsRegex("user-cheat,[^\n]*,impossible,\"[^\"]*\",,,,"));
}

TEST(Answer, TakesAnotherBaselineForOneThatIsImpossible) {
  CaseResult result = cpu_and_gpu(8, 1e3, 1e4, 5e5);
  result.variants.push_back(timed_variant("cpu-serial", 1e6, 1e6, 1e3));
  timing_of(result, 0).impossible = true;
  EXPECT_THAT(answer(result), ContainsRegex("100 times faster.*gpu-tuned against cpu-serial"));
}

TEST(CaseView, FitsTheTerminalSlowestFirst) {
  CaseResult result = cpu_and_gpu(8, 1e6, 1e4, 5e5);
  result.variants.push_back(timed_variant("gpu-naive", 1e10, 1e10, 1e6));
  result.variants.back().block = "1024x1";
  result.variants.push_back({.name = "gpu-tiled",
                             .side = Processor::gpu,
                             .status = Status::wrong,
                             .reason = std::string(60, 'x') + " " + std::string(60, 'y')});
  const Document view = sweep_view({&result}, machine_with_card());
  for (const std::string& line : lines_of(to_terminal(view))) EXPECT_LE(display_width(line), 100U) << line;
  EXPECT_THAT(to_terminal(view), ContainsRegex("cpu-tuned.*gpu-tiled +wrong.*gpu-naive.*gpu-tuned"));
  EXPECT_THAT(to_terminal(view, true), HasSubstr("\x1b[1;32m  gpu-tuned"));
}

TEST(CaseView, CountsBytesWhereThereAreMoreOfThemThanOperations) {
  CaseResult result = cpu_and_gpu(8, 1e6, 1e3, 5e5);
  result.work = {.flops = 1e6, .bytes = 12e6};
  EXPECT_THAT(printed(result), AllOf(HasSubstr("12.0 TB/s"), Not(HasSubstr("FLOP"))));
  result.work.flops = 24e6;
  EXPECT_THAT(printed(result), HasSubstr("24.0 TFLOP/s"));
}

TEST(CaseView, HasNoColumnForASideThatDidNotRun) {
  CaseResult result = cpu_and_gpu(8, 1e6, 1e3, 5e5);
  EXPECT_THAT(printed(result), HasSubstr("+pinned"));
  result.variants[1] = timed_variant("cpu-serial", 2e6, 2e6, 1e6);
  EXPECT_THAT(printed(result), AllOf(HasSubstr("0.500×"), Not(HasSubstr("pinned"))));
  EXPECT_THAT(printed(gpu_and_library(8, 1e4, 2e4)),
              ContainsRegex("2.00 times faster than cublas.*cublas[^\n]*baseline.*2.00×"));
}

std::vector<std::string> steps_for(const CaseResult& result) {
  std::vector<std::string> steps;
  for (const Advice& advice : advise(result, machine_with_card())) steps.push_back(advice.step);
  return steps;
}

TEST(Routes, HaveABestOnlyAsFarAsTheIntervalsShow) {
  const CaseResult pinned = cpu_and_gpu(512, 1e6, 1e4, 3e5);
  const auto text_of = [](const CaseResult& result) {
    return to_markdown("", routes_view(result).tables) + to_markdown("", routes_view(result).answer);
  };
  EXPECT_TRUE(routes_view(pinned).tables.empty());
  EXPECT_THAT(text_of(with_routes(pinned, within(7e5), within(2.9e5))),
              AllOf(ContainsRegex("staged . 700 µs ±0.1% .\n. pinned . 300 µs ±0.1% .\n. mapped . 290 µs"),
                    Not(HasSubstr("pageable")), HasSubstr("staged (ordinary memory, which"),
                    ContainsRegex("is mapped \\(.*no copy\\): gpu-tuned takes 290 µs from end to end, "
                                  "against 1.00 ms for cpu-tuned.\n")));

  CaseResult close = with_routes(pinned, within(7e5), within(2.9e5, 0.05));
  EXPECT_THAT(text_of(close), HasSubstr("Its lead over pinned is undecided."));
  timing_of(close, 1).turns.resize(1);
  EXPECT_THAT(text_of(close), AllOf(Not(HasSubstr("fastest")), HasSubstr("±?"), Not(HasSubstr("%"))));
}

TEST(Advice, SettlesFirstWhereTheDataShouldLive) {
  EXPECT_THAT(steps_for(cpu_and_gpu(8, 1e3, 2e3, 9e3)), ElementsAre("stay on the CPU"));
  EXPECT_THAT(steps_for(cpu_and_gpu(8, 5e3, 2e3, 9e3)), ElementsAre("keep the data on the card"));
  EXPECT_THAT(steps_for(cpu_and_gpu(8, 1e6, 2e3, 9e3)), ElementsAre("keep the data on the card"));
  EXPECT_THAT(steps_for(with_pageable(cpu_and_gpu(8, 1e4, 2e3, 9e3), 5e4)),
              ElementsAre("use pinned memory", "keep the data on the card"));
  CaseResult resident = cpu_and_gpu(8, 1e6, 2e3, 9e3);
  resident.params.resident = std::vector<std::string>{"out"};
  EXPECT_THAT(steps_for(resident), testing::IsEmpty());
  CaseResult unsure = cpu_and_gpu(8, 1e3, 2e3, 9e3);
  timing_of(unsure, 1).speedup = Speedup{{0.5, {0.3, 1.2}}, "cpu-tuned"};
  EXPECT_THAT(steps_for(unsure), ElementsAre("measure again"));
}

TEST(Advice, TurnsToTheKernelOnceTransfersAreCheap) {
  CaseResult result = cpu_and_gpu(8, 1e6, 8e3, 9e3);
  EXPECT_THAT(steps_for(result), ElementsAre("stop tuning"));
  timing_of(result, 1).ceiling.fraction = 0.3;
  EXPECT_THAT(steps_for(result), ElementsAre("explain"));
  timing_of(result, 1).decode_ns = 7e3;
  EXPECT_THAT(steps_for(result), testing::IsEmpty());
  timing_of(result, 1).decode_ns.reset();
  result.variants[1].block = "10x10";
  result.variants[1].launches = {{.block = {10, 10, 1}, .idle_lanes = 0.22}};
  EXPECT_THAT(steps_for(result), ElementsAre("explain"));  // No other block was measured to be faster.
  timing_of(result, 1).ceiling.bound = Bound::launch;
  EXPECT_THAT(steps_for(result), ElementsAre("batch"));

  result.variants.pop_back();
  timing_of(result, 0).ceiling.fraction = 0.3;
  EXPECT_THAT(steps_for(result), testing::IsEmpty());
}

TEST(Advice, LeavesTheKernelAloneWhereTheHostSetsThePace) {
  CaseResult result = cpu_and_gpu(8, 1e6, 4e4, 9e4);
  result.variants[1].kernel = KernelInfo{};
  timing_of(result, 1).kernel_ns = Latency{within(8e3)};
  timing_of(result, 1).host_ns = Latency{within(4.3e4)};
  EXPECT_THAT(steps_for(result), ElementsAre("cut the work on the host"));
  EXPECT_THAT(printed(result), AllOf(HasSubstr("only 20%"), HasSubstr("includes 40.0 µs")));
  timing_of(result, 1).kernel_ns = Latency{within(3e4)};
  EXPECT_THAT(steps_for(result), ElementsAre("stop tuning"));
}

TEST(Advice, NeverContradictsItself) {
  CaseResult mostly_transfers = cpu_and_gpu(8, 1e6, 2e3, 5e4);
  timing_of(mostly_transfers, 1).ceiling.bound = Bound::launch;
  EXPECT_THAT(steps_for(mostly_transfers), ElementsAre("keep the data on the card"));
  mostly_transfers.variants[1].kernel = KernelInfo{};
  EXPECT_THAT(steps_for(mostly_transfers), ElementsAre("try a larger size"));

  EXPECT_THAT(steps_for(gpu_and_library(8, 1e4, 2e4)), ElementsAre("stop tuning"));

  CaseResult slow_own_kernel = cpu_and_gpu(8, 1e5, 2e5, 9e5);
  slow_own_kernel.variants[1].kernel = KernelInfo{};
  EXPECT_THAT(steps_for(slow_own_kernel), ElementsAre("stay on the CPU"));
  timing_of(slow_own_kernel, 1).ceiling.fraction = 0.02;
  EXPECT_THAT(steps_for(slow_own_kernel), ElementsAre("explain"));
}

TEST(Findings, PairTwoGpuVariantsWithTransfersRoundByRound) {
  CaseResult result = gpu_and_library(512, 1000, 1010);
  for (std::size_t i = 0; i < 2; ++i) {
    Timing& timing = timing_of(result, i);
    timing.routes[0].end_to_end_ns = Latency{within(25'000, 0.06), 0, 6, timing.turns};
  }
  const std::vector<TimedVariant> both = timed_variants(result);
  EXPECT_EQ(speedups_of(both[0], both[1]).pinned().value().difference, Difference::tie);
}

TEST(Findings, DoNotSendTheDataOfAnIntegratedGpuAcrossABus) {
  Machine jetson = machine_with_card();
  jetson.gpu.value().integrated = true;
  EXPECT_THAT(advise(cpu_and_gpu(512, 1e6, 1e5, 2e6), jetson),
              testing::ElementsAre(testing::FieldsAre("do not copy", testing::HasSubstr("95%"))));
}

TEST(Findings, StandWithoutATimeFromPinnedMemory) {
  CaseResult result = with_pageable(cpu_and_gpu(512, 1e6, 1e5, 2e5), 5e5);
  timing_of(result, 1).routes.erase(timing_of(result, 1).routes.begin());
  EXPECT_THAT(answer(result),
              AllOf(HasSubstr("From a std::vector, the GPU is 2.00 times faster"), Not(HasSubstr("pinned"))));
  EXPECT_EQ(time_sentence(result), "");
  EXPECT_THAT(steps_for(result), ElementsAre("stop tuning"));
}

}  // namespace
}  // namespace photofinish::test
