// Pipelines, deeper samples and a camera's pace, on the CPU.
#include <opencv2/imgcodecs.hpp>

#include "app/engine/frames/pace.hpp"
#include "app/images/image.hpp"
#include "app/machine/host_side.hpp"
#include "build.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

TEST(Pipelines, RandomChainsAgreeWithOpenCv) {
  HostSide cpu(1 << 20);
  const Workload workload = workload_named("pipeline");
  std::vector<Request> requests = test_requests(workload, 12);
  std::ranges::move(fused_requests(60), std::back_inserter(requests));
  for (const Request& request : requests) {
    ReadyCase ready(workload, request);
    if (ready.declared.input_bytes() > 300'000) continue;
    SCOPED_TRACE(ready.description());
    std::erase_if(ready.variants, [](const Variant& variant) {
      return variant.on_gpu || (variant.name == "cpu-tuned" && !build::has_highway);
    });
    for (const VariantResult& result : ready.race({&cpu}, {.cache = CacheState::warm, .profile = true}))
      EXPECT_EQ(result.skip, Skip::profiled) << result.name << ": " << result.reason;
  }
}

/// In the blur, the row cpu-serial is off by `error` everywhere, and the stage allows 1.
VariantResult race_with_an_error_of(int error) {
  ReadyCase ready(workload_named("pipeline"), {Size{200, 100}, {{"stages", "blur:5,threshold:127"}}});
  DeclaredCase& blur = *ready.declared.stages[0];
  blur.tolerance = 1;
  blur.variants[0].set_up = [right = blur.variants[0].set_up, error](Setup& setup) -> detail::Function {
    return [code = right(setup), error](const Call& call) {
      code(call);
      for (std::uint8_t& sample : std::span(call[Buffer<std::uint8_t>{1}], 20'000))
        sample = std::max(0, sample - error);
    };
  };
  ready.variants.resize(1);
  HostSide cpu(1 << 20);
  return ready.race({&cpu}, {.stopping = {.iterations = 1}, .cache = CacheState::warm}).at(0);
}

TEST(Pipelines, RoundingBeforeAThresholdIsRightAndMoreIsNot) {
  const VariantResult rounds = race_with_an_error_of(1);
  EXPECT_EQ(rounds.status, Status::ok) << rounds.reason;
  EXPECT_THAT(rounds.note.value_or(""), HasSubstr("checked stage by stage"));
  const VariantResult errs = race_with_an_error_of(2);
  EXPECT_EQ(errs.status, Status::wrong);
  EXPECT_THAT(errs.reason, testing::StartsWith("in blur 5: "));
}

TEST_F(Program, RefusesAChainThatMakesNoSense) {
  expect_refusal("run pipeline --stages blur,treshold", "threshold");
  expect_refusal("run pipeline --stages blur:4", "'blur:4' does not fit: its window must be an odd number");
  expect_refusal("run pipeline --stages gray,sobel,edges", "'edges' does not fit: it needs colour");
  expect_refusal("run pipeline --stages normalize,blur", "'blur' cannot follow normalize");
  expect_refusal("run pipeline --stages sobel:3", "takes no value");
  expect_refusal("run pipeline --stages equalize --depth 16", "for 8 bits only");
  expect_refusal("run pipeline --stages threshold:2000", "from 0 to 254");
  expect_refusal("run pipeline --stages resize:640by480", "no size to resize to");
  expect_refusal("run pipeline --stages blur,resize:224.0", "'resize:224.0' makes too much");
  expect_refusal("run pipeline --stages threshold:9 --level 100", "--level does not apply");
  expect_refusal("run pipeline --stages resize:2 --to 5x5", "--to does not apply");
  expect_refusal("run pipeline --stages blur,custom", "needs --kernel");
  expect_refusal("run normalize --mean 1,2", "give one number");
  expect_refusal("run resize --to 5x5 --scale 2", "contradict");
  expect_refusal("run median --depth 16 --window 7", "from 3 to 5");
  expect_refusal("run blur --host-memory pinned,zero-copy", "choose from pinned, pageable, staged, mapped");
}

TEST(Pipelines, StartInColourIfAnyStageNeedsIt) {
  const DeclaredCase declared =
      declare(workload_named("pipeline"), {Size{64, 48}, {{"stages", "letterbox:32,rgb"}}});
  EXPECT_THAT(declared.buffers.back().sides, testing::ElementsAre(32, 32, 3));
}

TEST(Pipelines, TakeALargeWholeNumberAsASize) {
  const DeclaredCase declared =
      declare(workload_named("pipeline"), {.params = {{"stages", "resize:224,open:3,resize:2"}}});
  EXPECT_THAT(declared.buffers.back().sides, testing::ElementsAre(448, 448, 1));
  EXPECT_EQ(declared.params.values.at("stages"), ParamValue("resize:224x224,open:3,resize:2"));
}

TEST(Pace, AFrameWaitsOnlyForTheVariantsOwnCalls) {
  EXPECT_THAT(frame_latencies_ns({3, 25, 3, 3, 3, 3}, 10), testing::ElementsAre(3, 25, 18, 11, 4, 3));
}

TEST_F(Program, AnswersTheCameraQuestionOnATwelveBitFile) {
  const cv::Mat frame = draw_scene({123, 77, 1, Depth::u16}, 1) / 16;
  cv::imwrite(folder() / "part.tif", frame);
  const Outcome outcome = run(
      "run pipeline --image part.tif --depth 16 --fps 500 --iterations 6 --cache warm --variants "
      "opencv,cpu-serial "
      "--stages 'blur:5, threshold:2000, open:3, resize:64x64, normalize' --save-output out --json run.json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("At 500 frames a second, a frame has 2.00 ms."));
  const auto opencv = row(nlohmann::json::parse(read("run.json"))["cases"][0], "opencv");
  EXPECT_EQ(opencv["stages"][3]["name"], "dilate 3");
  EXPECT_GE(opencv["paced"]["latency_ns"]["max"], opencv["paced"]["latency_ns"]["median"]);
  EXPECT_EQ(cv::norm(cv::imread(folder() / "out/pipeline-123x77/input.png", cv::IMREAD_UNCHANGED), frame), 0);
  EXPECT_THAT(run("report run.json").out, HasSubstr("threshold 2000"));
}

TEST_F(Program, SavesFloatsWholeAndLeavesTheUsualDepthOutOfACase) {
  const auto cases = record(
      "run erode resize --size 31x20 --channels 3 --param depth=8,32f --iterations 1 --cache warm --variants "
      "opencv --save-output out")["cases"];
  EXPECT_EQ(cv::norm(cv::imread(folder() / "out/erode-31x20-depth=32f/input.tiff", cv::IMREAD_UNCHANGED),
                     draw_scene({31, 20, 3, Depth::f32}, 1)),
            0);
  EXPECT_FALSE(cases[2]["params"].contains("depth") || cases[2]["params"].contains("to"));
  EXPECT_EQ(cases[3]["params"]["depth"], "32f");
}

}  // namespace
}  // namespace photofinish::test
