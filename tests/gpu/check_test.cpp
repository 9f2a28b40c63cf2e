// `check` on real programs, on the card.
#include <fmt/format.h>

#include "tests/gpu/on_card.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class GpuCheck : public OnCard<Program> {
 protected:
  void build(const std::string& flags) const {
    write("mistakes.cu", text_beside_tests("programs/mistakes.cu"));
    ASSERT_EQ(shell("nvcc -O2 -arch=native mistakes.cu -o mistakes " + flags).status, 0);
  }

  /// The pitfalls that it finds at that level.
  std::vector<std::string> found(const std::string& command, int status, const std::string& level = "error") {
    const Outcome outcome = run("check --json check.json -- " + command);
    EXPECT_EQ(outcome.status, status) << command << outcome.err;
    check = nlohmann::json::parse(read("check.json"))["check"];
    std::vector<std::string> pitfalls;
    for (const auto& finding : check["findings"]) {
      if (finding["level"] == level) pitfalls.push_back(finding["pitfall"]);
    }
    return pitfalls;
  }

  nlohmann::json check;
};

TEST_F(GpuCheck, FindsEachMistakeAndNoneInItsMendedTwin) {
  build("-g");
  for (const std::string name : {"sync-before-launch", "wrong-stream", "failed-launch", "cold-start",
                                 "memcpy-as-sync", "cpu-clock", "no-sync"}) {
    EXPECT_THAT(found("./mistakes " + name, 1), ElementsAre(name));
    EXPECT_THAT(found("./mistakes " + name + " mended", 0), ElementsAre());
    EXPECT_EQ(check["intervals"].size(), 1U) << name;
  }
  const auto& interval = check["intervals"][0];
  EXPECT_EQ(interval["count"], 3);
  EXPECT_THAT(interval.value("start", ""), testing::StartsWith("mistakes.cu:"));
  EXPECT_EQ(interval["kernels"][0]["name"], "churn");
  EXPECT_LT(interval["gpu_ns"], interval["reading_ns"]);
}

TEST_F(GpuCheck, KeepsWhatItSawBeforeACrashOrAnInterruption) {
  build("");
  EXPECT_THAT(found("./mistakes crash", 1), ElementsAre("no-sync"));
  EXPECT_EQ(check["exit_status"], 139);
  EXPECT_THAT(check["caveats"].dump(), HasSubstr("Build with -g"));
  EXPECT_THAT(found("./mistakes interrupted", 130), ElementsAre("no-sync"));
}

TEST_F(GpuCheck, NotesADebugBuildAndBlockingLaunches) {
  build("-G");
  EXPECT_THAT(found("env CUDA_LAUNCH_BLOCKING=1 ./mistakes sync-before-launch", 0, "note"),
              testing::IsSupersetOf({"debug-build", "launch-blocking"}));
}

TEST_F(GpuCheck, NamesTheLinesOfAPyTorchScript) {
  if (shell("python3 -c 'import importlib.util as u; assert u.find_spec(\"torch\")'").status != 0)
    GTEST_SKIP() << "there is no PyTorch";
  write("bench.py", R"(import timeit, torch
x = torch.ones(4096, 4096, device="cuda")
(x @ x).sum().item()
print(timeit.timeit(lambda: x @ x, number=5))
torch.cuda.synchronize()
start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
start.record()
with torch.cuda.stream(torch.cuda.current_stream()): x @ x
stop.record()
stop.synchronize()
print(start.elapsed_time(stop))
)");
  EXPECT_THAT(found("python3 bench.py", 1), ElementsAre("no-sync"));
  EXPECT_THAT(check["findings"][0].value("fix", ""), HasSubstr("torch.cuda.synchronize()"));
  EXPECT_EQ(check["findings"][0]["where"], "bench.py:4");
  EXPECT_EQ(check["intervals"][1]["stop"], "bench.py:9");
}

}  // namespace
}  // namespace photofinish::test
