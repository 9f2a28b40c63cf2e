#include <gmock/gmock.h>

#include <sstream>

#include "app/report/answer.hpp"
#include "app/report/terminal.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

using testing::HasSubstr;

Speedup over_cpu(double ratio) { return {{ratio, {0.98 * ratio, 1.02 * ratio}}, "cpu-tuned"}; }

VariantResult finisher(const char* name, Processor side, double time_ns) {
  Timing timing{.iterations = 100'000'000,
                .time_ns = {time_ns, {time_ns, 1.5 * time_ns}},
                .speedup = over_cpu(1e6 / time_ns),
                .end_to_end_speedup = over_cpu(2),
                .other_memory_end_to_end_speedup = over_cpu(0.5),
                .ceiling = {Bound::memory, 0.9},
                .turns = {{0, {time_ns}}}};
  timing.max_abs_error = timing.relative_error = 1e-6;
  return {.name = name, .side = side, .status = Status::ok, .timing = timing};
}

CaseResult example() {
  return {.workload = "blur",
          .params = {.size = "8x8"},
          .work = {.flops = 1e9},
          .variants = {finisher("cpu-tuned", Processor::cpu, 1e6), finisher("gpu-tuned", Processor::gpu, 1e4),
                       finisher("gpu-naive", Processor::gpu, 1e10)}};
}

TEST(Report, AnswersInWords) {
  EXPECT_EQ(
      answer(example()),
      "gpu-tuned is fastest. It runs at 100× (98.0–102) the speed of cpu-tuned; with transfers, at 2.00× "
      "(1.96–2.04) from pinned memory and 0.500× (0.490–0.510) from pageable. The job is bound by memory "
      "bandwidth, and gpu-tuned reaches 90% of that ceiling.");
}

TEST(Report, NamesNoWinnerInATie) {
  CaseResult result = example();
  result.variants.push_back(finisher("npp", Processor::gpu, 1.005e4));
  EXPECT_THAT(answer(result), HasSubstr("gpu-tuned ties for first with npp."));
}

TEST(Report, FitsTheTerminalSlowestFirst) {
  CaseResult result = example();
  result.image = "a\x1b[2J.png";
  result.variants[2].block = "1024x1";
  result.variants.push_back({.name = "gpu-tiled",
                             .side = Processor::gpu,
                             .status = Status::wrong,
                             .reason = std::string(60, 'x') + " " + std::string(60, 'y')});
  const std::string text = render_case(result, {.gpu = GpuInfo{}}, {});
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(display_width(line), 100U) << line;
  EXPECT_THAT(text, testing::ContainsRegex("cpu-tuned.*gpu-tiled +wrong.*gpu-naive.*gpu-tuned"));
  EXPECT_THAT(text, testing::Not(HasSubstr("\x1b")));
  EXPECT_THAT(render_case(result, {.gpu = GpuInfo{}}, {.colour = true}), HasSubstr("\x1b[1;32m  gpu-tuned"));
}

}  // namespace
}  // namespace photofinish
