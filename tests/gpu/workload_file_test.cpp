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

TEST_F(GpuWorkloadFile, BlocksMoveToOtherSmsBetweenRounds) {
  if (card.info.compute_capability != "9.0") GTEST_SKIP() << "this card may number its SMs in another way";
  write("placed.cu", R"(
    #include <photofinish/photofinish.hpp>
    using photofinish::Call;
    // Its time tells where the middle block ran; the first few always go to the same SMs. A grid of one wave does
    // not move the blocks of the next.
    __global__ void placed(int* y) {
      unsigned sm;
      asm("mov.u32 %0, %%smid;" : "=r"(sm));
      const long long cycles = 20000 * (blockIdx.x == gridDim.x / 2 ? 1 + sm % 16 : 1);
      for (long long start = clock64(); clock64() - start < cycles;) {}
      *y = 1;
    }
    void workload(photofinish::Case& c) {
      const auto y = c.output<int>("y", 1);
      c.answer([=](Call call) { *call[y] = 1; });
      c.gpu("placed", [=](photofinish::Setup&) {
        int sms = 0;
        cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
        return [=](Call call) { placed<<<sms, 1, 0, call.stream>>>(call[y]); };
      });
    })");
  const auto placed = row(record("run placed.cu --max-time 0.5 --cache warm")["cases"][0], "placed");
  std::vector<double> times_ns;
  for (const auto& turn : placed["turns"]) times_ns.push_back(turn["samples_ns"][0]);
  ASSERT_EQ(times_ns.size(), 24U);
  std::ranges::sort(times_ns);
  EXPECT_GT(times_ns[19], 1.3 * times_ns[4]) << testing::PrintToString(times_ns);
}

TEST_F(GpuWorkloadFile, WorkOnTheHostIsTimedAndWorkThatIsNotDoneIsWrong) {
  write("hidden.cu", R"(
    #include <chrono>
    #include <photofinish/photofinish.hpp>
    #include <thread>
    using photofinish::Call;
    constexpr int n = 1 << 14;
    __host__ __device__ unsigned stirred(unsigned v) { for (int i = 0; i < 9000; ++i) v = v * 69069 + (v >> 7); return v; }
    __global__ void stir(const unsigned* x, unsigned* y) { const int i = blockIdx.x * 256 + threadIdx.x; y[i] = stirred(x[i]); }
    __device__ unsigned last[n], kept[n];
    __global__ void recall(const unsigned* x, unsigned* y) {
      const int i = blockIdx.x * 256 + threadIdx.x;
      if (last[i] != x[i]) kept[i] = stirred(last[i] = x[i]);
      y[i] = kept[i];
    }
    void workload(photofinish::Case& c) {
      const auto x = c.input<unsigned>("x", n), y = c.output<unsigned>("y", n);
      c.answer([=](Call call) { for (int i = 0; i < n; ++i) call[y][i] = stirred(call[x][i]); });
      const auto plain = [=](Call call) { stir<<<n / 256, 256, 0, call.stream>>>(call[x], call[y]); };
      c.gpu("plain", plain);
      c.gpu("plans", [=](Call call) { std::this_thread::sleep_for(std::chrono::milliseconds(2)), plain(call); });
      c.gpu("recalls", [=](Call call) { recall<<<n / 256, 256, 0, call.stream>>>(call[x], call[y]); });
      c.gpu("leaves a thread", [=](Call call) { std::thread([in = call[x], out = call[y]] { stir<<<n / 256, 256>>>(in, out); }).detach(); });
      for (const bool in_graph : {true, false})
        c.gpu(in_graph ? "copies in a graph" : "copies otherwise", [=, copy = (void*)nullptr](Call call) mutable {
          if (!copy) cudaMalloc(&copy, 4 * n), stir<<<n / 256, 256, 0, call.stream>>>(call[x], (unsigned*)copy);
          cudaStreamCaptureStatus capture;
          cudaStreamIsCapturing(call.stream, &capture);
          if (bool(capture) != in_graph) return plain(call);
          cudaMemcpyAsync(call[y], copy, 4 * n, cudaMemcpyDefault, call.stream);
        });
    })");
  const auto result =
      nlohmann::json::parse(run("run hidden.cu --iterations 48 --cache warm --json -").out)["cases"][0];
  EXPECT_EQ(row(result, "plain")["timer"], "graph-events");
  EXPECT_TRUE(row(result, "plain").contains("host_ns"));
  const auto plans = row(result, "plans");
  EXPECT_GE(plans["time_ns"]["median"], 2e6);
  EXPECT_GE(plans["host_ns"]["median"], 2e6);
  EXPECT_LT(plans["kernel_ns"]["median"], plans["host_ns"]["median"]);
  for (const char* name : {"recalls", "leaves a thread", "copies in a graph", "copies otherwise"})
    EXPECT_EQ(row(result, name)["status"], "wrong") << name << row(result, name)["reason"];
}

}  // namespace
}  // namespace photofinish::test
