// `explain` on real programs, and in a race.
#include <map>

#include "tests/gpu/on_card.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::ElementsAre;

class GpuExplain : public OnCard<Program> {
 protected:
  void build_slow_kernels() const {
    write("slow.cu", text_beside_tests("programs/slow_kernels.cu"));
    ASSERT_EQ(shell("nvcc -O2 -lineinfo -arch=native slow.cu -o slow").status, 0);
  }

  /// Each kernel, by its name.
  [[nodiscard]] std::map<std::string, nlohmann::json> explained(const std::string& command) const {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const nlohmann::json saved = nlohmann::json::parse(read("why.json"));
    std::map<std::string, nlohmann::json> kernels;
    for (const auto& kernel : saved["explain"]["kernels"]) kernels[kernel["name"]] = kernel;
    return kernels;
  }

  static std::string first_cause(const nlohmann::json& kernel) {
    return kernel.at("causes").empty() ? "" : kernel["causes"][0].value("cause", "");
  }
};

TEST_F(GpuExplain, FindsEachCauseAndNotInItsMendedTwin) {
  build_slow_kernels();
  for (const std::string cause : {"uncoalesced", "atomic-contention", "local-memory", "idle-lanes",
                                  "few-blocks", "low-occupancy", "short-kernel"}) {
    for (const auto& [name, kernel] : explained("photofinish explain --json why.json -- ./slow " + cause))
      EXPECT_EQ(first_cause(kernel) == cause, name.ends_with("<false>")) << cause << " " << kernel["causes"];
  }
}

TEST_F(GpuExplain, CountsExactlyAndReplaysTheInput) {
  build_slow_kernels();
  auto kernels = explained("echo transposes | photofinish explain --json why.json -- ./slow");
  EXPECT_EQ(kernels["turn<true>"]["bytes"], 2 * 4 << 24);
  EXPECT_EQ(first_cause(kernels["turn<true>"]), "");
  EXPECT_THAT(read("why.json"), testing::Not(testing::HasSubstr("Another process")));
  EXPECT_EQ(first_cause(kernels["scatter"]), "uncoalesced");
  EXPECT_EQ(kernels["turn<false>"]["causes"][0]["fix"], "Pad each row by one: tile[32][33].");
  std::vector<std::int64_t> counts;
  for (const auto& line : kernels["turn<false>"]["lines"]) counts.push_back(line["actual"]);
  EXPECT_THAT(counts, ElementsAre(1 << 21, 1 << 19, 1 << 21, 1 << 24));
}

TEST_F(GpuExplain, SamplesALongKernelAndLeavesTheProgramsFilesWhole) {
  build_slow_kernels();
  const nlohmann::json kernel =
      explained("photofinish explain --json why.json -- ./slow long").at("product<false>");
  EXPECT_EQ(first_cause(kernel), "uncoalesced");
  EXPECT_LT(kernel.at("sampled"), 0.5);
  EXPECT_EQ(read("ran.txt"), "to its end");
}

TEST_F(GpuExplain, CountsAKernelOfAGraphOnlyIfItIsAlsoLaunchedDirectly) {
  build_slow_kernels();
  auto kernels = explained("photofinish explain --json why.json -- ./slow graph");
  EXPECT_EQ(kernels["turn<false>"]["launches"], 4);
  EXPECT_EQ(first_cause(kernels["turn<false>"]), "bank-conflict");
  EXPECT_THAT(kernels["turn<true>"].value("not_counted", ""), testing::HasSubstr("only a graph launches it"));
}

TEST_F(GpuExplain, SaysThatTheCardIsSharedAndCallsNoSlowKernelDone) {
  build_slow_kernels();
  write("busy", "");
  auto kernels =
      explained("./slow neighbour & photofinish explain --json why.json -- ./slow transposes && rm busy");
  EXPECT_THAT(read("why.json"), testing::HasSubstr("Another process is using this GPU"));
  EXPECT_EQ(kernels["turn<false>"]["done"], false);
  EXPECT_FALSE(kernels["turn<false>"].contains("ceiling"));
}

TEST_F(GpuExplain, CountsADebugBuildToItsEnd) {
  write("slow.cu", text_beside_tests("programs/slow_kernels.cu"));
  ASSERT_EQ(shell("nvcc -G -arch=native slow.cu -o slow").status, 0);
  auto kernels = explained("photofinish explain --json why.json -- ./slow transposes");
  EXPECT_EQ(first_cause(kernels["scatter"]), "debug-build");
  EXPECT_EQ(kernels["scatter"]["bytes"], 2 * 4 << 24);
}

TEST_F(GpuExplain, GivesARowOfARaceItsCause) {
  write("down.cu", R"(__global__ void turn(const float* in, float* out, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < columns && y < rows) out[x * rows + y] = in[y * columns + x];
})");
  const nlohmann::json result = record(
      "run transpose --kernel down.cu --block 32x8 --variants gpu-tuned --explain --iterations 12")["cases"]
                                                                                                   [0];
  EXPECT_EQ(first_cause(row(result, "user-down")), "uncoalesced");
  EXPECT_EQ(row(result, "user-down")["causes"][0]["where"], "down.cu:3");
  EXPECT_EQ(first_cause(row(result, "gpu-tuned")), "");
  EXPECT_FALSE(row(result, "gpu-tuned")["lines"].empty());
}

}  // namespace

}  // namespace photofinish::test
