// `photofinish run FILE.cu` on the card: however a call does its work, its time is that of the work.
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using GpuWorkloadFile = OnCard<Program>;

TEST_F(GpuWorkloadFile, TheTemplateRacesAsItStands) {
  ASSERT_EQ(run("template workload > saxpy.cu").status, 0);
  for (const auto& result :
       record("run saxpy.cu --size 1,1000003 --iterations 50 --variants kernel")["cases"]) {
    EXPECT_EQ(row(result, "kernel")["timer"], "graph-events");
    EXPECT_EQ(row(result, "kernel")["launches"][0]["block"][0], 256);
  }
}

TEST_F(GpuWorkloadFile, NoWayOfLaunchingEscapesTheTimer) {
  write("ways.cu", R"(
    #include <photofinish/photofinish.hpp>
    using photofinish::Call;
    // It takes 400,000 cycles, which is over 100 µs on any card.
    __global__ void slow(int* y) { for (long long start = clock64(); clock64() - start < 400000;) {} ++y[threadIdx.x]; }
    void workload(photofinish::Case& c) {
      const auto y = c.in_out<int>("y", 32, [](std::size_t i) { return i; });
      c.comes_in_frames();
      c.answer([=](Call call) { for (int i = 0; i < 32; ++i) ++call[y][i]; });
      c.gpu("graph-events", [=](Call call) { slow<<<1, 32, 0, call.stream>>>(call[y]); });
      c.gpu("gated-events default stream", [=](Call call) { slow<<<1, 32>>>(call[y]); });
      c.gpu("events exits if it cannot wait", [=](Call call) {
        slow<<<1, 32, 0, call.stream>>>(call[y]);
        if (cudaDeviceSynchronize() != cudaSuccess) exit(1);
      });
      c.gpu("events own stream", [=](photofinish::Setup&) {
        cudaStream_t own;
        cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
        return [=](Call call) { slow<<<1, 32, 0, own>>>(call[y]); };
      });
      c.gpu("failed launch", [=](Call call) { slow<<<1, 2000, 0, call.stream>>>(call[y]); });
      c.gpu("failed address", [=](Call call) { slow<<<1, 32, 0, call.stream>>>(nullptr); });
    })");
  const Outcome outcome = run("run ways.cu --iterations 48 --cache warm --json -");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  const auto rows = nlohmann::json::parse(outcome.out)["cases"][0]["variants"];
  ASSERT_EQ(rows.size(), 6U);
  for (const auto& variant : rows) {
    const auto name = variant["name"].get<std::string>();
    SCOPED_TRACE(name + variant["reason"].dump());
    if (name.starts_with("failed")) {
      EXPECT_THAT(variant["reason"].get<std::string>(), testing::StartsWith("cudaError"));
      continue;
    }
    ASSERT_EQ(variant["status"], "ok");
    EXPECT_EQ(variant["timer"], name.substr(0, name.find(' ')));
    EXPECT_GT(variant["time_ns"]["median"], 100e3);
  }
}

}  // namespace
}  // namespace photofinish::test
