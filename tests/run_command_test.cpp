// The program as a user or a script meets it, on the CPU.
#include <cstring>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "app/images/image.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const char* const brief = " --iterations 6 --cache warm";

TEST_F(Program, WritesTheFieldsThatScriptsRelyOn) {
  const auto json = record(
      std::string("run matmul --size 20x30x40 --variants cpu-serial,openblas --baseline cpu-serial") + brief);
  EXPECT_EQ(json["format_version"], 1);
  EXPECT_EQ(json["complete"], true);
  EXPECT_NE(json["machine"]["build"]["commit"], "");
  EXPECT_EQ(json["cases"][0]["params"],
            nlohmann::json::parse(
                R"({"size": "20x30x40", "precision": "fp32", "cache": "warm", "host_memory": "pinned"})"));
  const auto variant = row(json["cases"][0], "openblas");
  EXPECT_EQ(variant["status"], "ok");
  EXPECT_EQ(variant["iterations"], 6);
  EXPECT_EQ(variant["speedup"]["baseline"], "cpu-serial");
  EXPECT_EQ(row(json["cases"][0], "cpu-serial")["speedup"]["tie"], true);
  for (const char* field :
       {"/samples", "/relative_error", "/max_abs_error", "/time_ns/median", "/time_ns/ci95/1",
        "/end_to_end_ns/p99", "/speedup/ci95/0", "/end_to_end_speedup/median", "/ceiling/fraction"}) {
    EXPECT_GT(variant.at(nlohmann::json::json_pointer(field)), 0) << field;
  }
}

TEST_F(Program, RacesTheCpuAloneWithoutAGpu) {
  const Outcome outcome =
      shell(std::string("CUDA_VISIBLE_DEVICES= photofinish --size 24 --json all.json") + brief);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("GPU  skipped: "), HasSubstr("cpu-tuned"),
                                          Not(HasSubstr("gpu-tuned")), Not(HasSubstr("\x1b"))));
  const auto skipped = row(nlohmann::json::parse(read("all.json"))["cases"][0], "gpu-tuned");
  EXPECT_EQ(skipped["status"], "skipped");
  EXPECT_FALSE(skipped.contains("time_ns"));
}

TEST_F(Program, FailsWhenANamedVariantCanRunNowhere) {
  const Outcome outcome = shell(
      std::string("CUDA_VISIBLE_DEVICES= photofinish run blur --size 24 --variants opencv,npp") + brief);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("npp could run in no case"));
}

TEST_F(Program, AppliesEachOptionWhereItFits) {
  const auto cases = record("--size 9x8x7,6x5 --size 4 --window 7 --variants cpu-serial --profile")["cases"];
  std::vector<std::string> seen;
  for (const auto& result : cases)
    seen.push_back(result["workload"].get<std::string>() + " " + result["params"]["size"].get<std::string>());
  seen.resize(6);
  EXPECT_THAT(seen, testing::ElementsAre("matmul 9x8x7", "matmul 4x4x4", "gray 6x5", "gray 4x4", "blur 6x5",
                                         "blur 4x4"));
  EXPECT_EQ(cases[4]["params"]["window"], 7);
  const auto filters =
      record("run blur convolve --size 4 --window 17 --variants cpu-serial --profile")["cases"];
  EXPECT_EQ(filters[0]["params"]["window"], 17);
  EXPECT_EQ(filters[1]["params"]["window"], 7);
}

TEST_F(Program, SweepsParametersAndSaysWhatStaysOnTheCard) {
  const auto cases = record(
      "run blur convolve --size 4,8 --param window=5,17 --resident out --variants cpu-serial --profile")
      ["cases"];
  std::vector<std::string> seen;
  for (const auto& result : cases)
    seen.push_back(result["params"]["window"].dump() + "@" + result["params"]["size"].get<std::string>());
  EXPECT_THAT(seen, testing::ElementsAre("5@4x4", "5@8x8", "17@4x4", "17@8x8", "5@4x4", "5@8x8"));
  EXPECT_EQ(cases[0]["params"]["resident"], nlohmann::json::array({"out"}));
  expect_refusal("run matmul --resident b", "choose from A, B, C");
  expect_refusal("run blur --param radius=2",
                 "the parameters are batch, channels, depth, image, sigma, window");
  expect_refusal("run blur --param window", "NAME=VALUE");
  expect_refusal("run median --window 53", "from 3 to 51");
}

TEST_F(Program, RacesTheCourseKernelsOnlyWhenNamed) {
  EXPECT_EQ(record("--size 4 --variants cpu-serial --profile")["cases"].size(), 9U);
  const auto cases = record("run add reduce --size 1000 --variants cpu-openmp" + std::string(brief))["cases"];
  EXPECT_EQ(cases[0]["work"]["bytes"], 12'000);
  EXPECT_EQ(cases[1]["work"]["bytes"], 4004);
}

TEST_F(Program, DoesNotSaveOverItsOwnInput) {
  write("a/blur-9x9/input.png", "");
  cv::imwrite(folder() / "a/blur-9x9/input.png", draw_scene({45, 31, 3}, 1));
  const std::string before = read("a/blur-9x9/input.png");
  expect_refusal("run blur --image a/blur-9x9/input.png --size 9 --save-output a", "would replace the input");
  EXPECT_EQ(read("a/blur-9x9/input.png"), before);
}

TEST_F(Program, KeepsAnOldFileWhenInterruptedBeforeTheFirstCase) {
  write("old.json", "good");
  const Outcome outcome = shell(
      "photofinish run blur --size 64 --variants cpu-serial --max-time 60 --json old.json >log & "
      "until grep -qs CPU log || ! kill -0 $!; do sleep 0.02; done; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(read("old.json"), "good");
}

TEST_F(Program, RefusesBadInputInOneLine) {
  write("notes.png", "not an image");
  expect_refusal("rum", "did you mean 'run'?");
  expect_refusal("run blurr", "did you mean 'blur'?");
  expect_refusal("run --sise 5", "did you mean '--size'?");
  expect_refusal("run --variants gpu_tuned", "did you mean 'gpu-tuned'?");
  expect_refusal("run blur --baseline cublas", "not a variant of blur");
  expect_refusal("run --size 0", "cannot be zero");
  expect_refusal("run --size", "--size");
  expect_refusal("run --json --profile", "give it a value");
  expect_refusal("run matmul --size 4k", "does not fit matmul");
  expect_refusal("run matmul --size 1000000", "memory, and ");
  expect_refusal("run matmul --size 1073741824", "needs ");
  expect_refusal("run blur --size 2000000x1", "over the limit");
  expect_refusal("run matmul --window 5", "does not apply to matmul");
  expect_refusal("run blur --window 4", "odd number from 3 to 31");
  expect_refusal("run blur --sigma nan", "--sigma 'nan'");
  expect_refusal("run blur --channels 2", "use 1 or 3");
  expect_refusal("run --variants cpu-openmp --block 16", "--block applies to none");
  expect_refusal("run --iterations -1", "whole number");
  expect_refusal("run --iterations 5 --max-time 1", "contradict");
  expect_refusal("run --device 999", "--device 999");
  expect_refusal("run --image missing.png", "'missing.png': No such file");
  expect_refusal("run --image notes.png", "'notes.png'");
  expect_refusal("run --json missing/out.json", "cannot write 'missing/out.json'");
  expect_refusal("run --json .", "Is a directory");
  expect_refusal("run --save-output notes.png/x", "cannot write");
  expect_refusal("list everything", "takes no argument");
}

TEST_F(Program, SavesInputsAndOutputs) {
  const cv::Mat photo = draw_scene({45, 31, 3}, 1);
  cv::imwrite(folder() / "photo.png", photo);
  EXPECT_EQ(run("run blur matmul --image photo.png --size 45 --variants cpu-openmp --profile --save-output a")
                .status,
            0);
  EXPECT_EQ(run("run blur --image photo.png --variants cpu-openmp --profile --save-output a").status, 0);
  cv::Mat blurred;
  cv::GaussianBlur(photo, blurred, {5, 5}, 0);
  EXPECT_EQ(cv::norm(cv::imread(folder() / "a/blur-45x31/input.png"), photo), 0);
  EXPECT_EQ(cv::norm(cv::imread(folder() / "a/blur-45x31/cpu-openmp.png"), blurred), 0);

  const auto matrix = [&](const std::string& name) {
    const std::string file = read("a/matmul-45x45x45/" + name);
    EXPECT_THAT(file.substr(10, 118),
                testing::MatchesRegex(R"(\{'descr': '<f4', 'fortran_order': False, 'shape': \(45, 45\), \} *)"
                                      "\n"));
    cv::Mat values(45, 45, CV_32F);
    std::memcpy(values.data, &file.at(128), file.size() - 128);
    return values;
  };
  EXPECT_LT(cv::norm(matrix("a.npy") * matrix("b.npy"), matrix("cpu-openmp.npy"), cv::NORM_INF), 1e-5);
}

TEST_F(Program, KeepsFinishedCasesWhenInterrupted) {
  for (const auto& [signal, status] : {std::pair("INT", 130), {"TERM", 143}, {"HUP", 129}}) {
    // The first case's table appears in the log, and many more cases are still to come.
    const Outcome outcome =
        shell(std::string("rm -f log part.json; photofinish --size 64 --variants cpu-serial --max-time "
                          "0.5 --json part.json >log & "
                          "until grep -qs iterations log || ! kill -0 $!; do sleep 0.02; done; kill -") +
              signal + " $!; wait $!");
    EXPECT_EQ(outcome.status, status);
    const auto json = nlohmann::json::parse(read("part.json"));
    EXPECT_EQ(json["complete"], false);
    EXPECT_THAT(json["cases"].size(), testing::AllOf(testing::Ge(1U), testing::Lt(9U)));
    EXPECT_THAT(read("log"), HasSubstr("Incomplete"));
  }
}

TEST_F(Program, LeavesAnOldFileAloneWhenTheNewOneCannotBeWritten) {
  write("out/result.json", "old");
  const Outcome outcome = shell(
      std::string("ulimit -f 2; photofinish run matmul --size 8 --json out/result.json >/dev/null") + brief);
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_EQ(read("out/result.json"), "old");
  EXPECT_EQ(shell("ls -A out").out, "result.json\n");
}

TEST_F(Program, WarnsOfOldOpenBlasKernelsOnlyWhereItRacesThem) {
  const auto race = [&](const std::string& rows) {
    return shell("OPENBLAS_CORETYPE=Nehalem photofinish run matmul --size 8 " + rows + brief).out;
  };
  const auto machine = nlohmann::json::parse(race("--variants cpu-serial --json -"))["machine"];
  if (machine["libraries"]["openblas_core"] != "Nehalem" ||
      !machine["cpu"]["simd"].get<std::string>().starts_with("AVX"))
    GTEST_SKIP() << "this OpenBLAS has no older kernels to fall back on";
  EXPECT_THAT(race("--variants openblas"), HasSubstr("OpenBLAS runs its Nehalem kernels"));
  EXPECT_THAT(race("--variants cpu-serial --baseline openblas"),
              HasSubstr("OpenBLAS runs its Nehalem kernels"));
  EXPECT_THAT(race("--variants cpu-serial"), Not(HasSubstr("OpenBLAS")));
}

TEST_F(Program, SaysHowManyThreadsFitUnderALimitOnAddresses) {
  const std::string race =
      "ulimit -v 6000000; photofinish run blur matmul --size 300 --variants opencv,openblas,cpu-openmp "
      "--profile --threads ";
  if (shell("ulimit -v 6000000; photofinish --version").status != 0)
    GTEST_SKIP() << "this build cannot start under the limit";
  const Outcome refused = shell(race + "64");
  ASSERT_EQ(refused.status, 2);
  const Outcome fitted =
      shell(race + std::to_string(std::stoi(refused.err.substr(refused.err.find("at most ") + 8))));
  EXPECT_EQ(fitted.status, 0) << fitted.err;
}

TEST_F(Program, ListsWorkloadsAndDevices) {
  EXPECT_THAT(run("list").out, testing::ContainsRegex("matmul.*cublas.*blur.*npp"));
  EXPECT_THAT(run("devices").out, testing::ContainsRegex("CPU: .*fp32 FMA +[0-9.]+ [MGT]FLOP/s.*GPU"));
  EXPECT_THAT(run("run --help").out, HasSubstr("Example: photofinish run"));
  EXPECT_THAT(run("--version").out, testing::ContainsRegex("opencv [45]\\."));
}

}  // namespace
}  // namespace photofinish::test
