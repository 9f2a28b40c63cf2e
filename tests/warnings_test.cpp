#include <gmock/gmock.h>

#include "app/engine/5_results/ceilings.hpp"
#include "app/engine/5_results/warnings.hpp"
#include "app/machine/host.hpp"
#include "app/machine/setup_warnings.hpp"
#include "app/record/statistics.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/folder.hpp"

namespace photofinish::test {
namespace {

using Codes = std::vector<std::string>;

Codes codes(const std::vector<Warning>& warnings) {
  Codes result;
  for (const Warning& warning : warnings) {
    EXPECT_FALSE(warning.fix.empty());
    result.push_back(warning.code);
  }
  return result;
}

/// The warnings for a library that ran `rounds` turns, each of which `change` may alter.
Codes suspected(void (*change)(Turn&), int rounds = 24, const Interference& interference = {}) {
  Timing timing;
  for (int round = 0; round < rounds; ++round)
    change(timing.turns.emplace_back(Turn{round, {1e6}, 1980, 7.5}));
  timing.time_ns = estimate_time(timing.turns);
  const CaseResult result{
      .variants = {{.name = "library", .side = Processor::gpu, .library = true, .timing = timing}}};
  return codes(case_warnings(result, {.threads = 8, .threads_allowed = 8}, interference));
}

TEST(Warnings, NameWhatIsSuspectInACase) {
  const auto steady = [](Turn&) {};
  EXPECT_EQ(suspected(steady), Codes{});
  EXPECT_EQ(suspected(steady, 5), Codes{"few-rounds"});
  EXPECT_EQ(suspected(steady, 24, {.other_cores = 1}), Codes{"busy-cpu"});
  EXPECT_EQ(suspected(steady, 24, {.gpu_shared = true}), Codes{"busy-gpu"});
  EXPECT_EQ(suspected(steady, 24, {.memory_refusal = "none is left"}), Codes{"no-pinned-memory"});
  EXPECT_EQ(suspected([](Turn& turn) { turn.samples_ns[0] *= 1 + turn.round % 2; }), Codes{"wide-interval"});
  EXPECT_EQ(suspected([](Turn& turn) { turn.sm_clock_mhz = 1980 - 10 * turn.round; }),
            Codes{"falling-clock"});
  EXPECT_EQ(suspected([](Turn& turn) { turn.busy_threads = 1; }), Codes{"one-thread"});
}

TEST(Warnings, NameWhatIsSuspectInASetUp) {
  Machine machine{.cpu = {.threads = 4, .threads_allowed = 4, .simd = "AVX-512"},
                  .libraries = {{"openblas_core", "SapphireRapids"}},
                  .build = {.flags = "-O3 -DNDEBUG"}};
  EXPECT_EQ(codes(setup_warnings(machine, true)), Codes{});
  machine.cpu.virtual_machine = true;
  EXPECT_EQ(codes(setup_warnings(machine, true)), Codes{});
  machine.cpu.virtual_machine = false;
  machine.gpu = GpuInfo{.integrated = true};
  EXPECT_EQ(codes(setup_warnings(machine, true)), Codes{"integrated-gpu"});
  machine.gpu.reset();
  machine.build.flags = "-g";
  machine.cpu.threads = 5;
  machine.libraries["openblas_core"] = "Prescott";
  EXPECT_EQ(codes(setup_warnings(machine, true)),
            (Codes{"debug-build", "too-many-threads", "library-fallback"}));
}

TEST(Ceilings, AreTheLongestOfThreeFloors) {
  const Peaks peaks{.fma_flop_per_s = {1e12}, .empty_call_ns = {1000}};
  EXPECT_THAT(ceiling_of(4e6, 1e9, 1e4, peaks, Arithmetic::fp32),
              testing::FieldsAre(Bound::compute, 0.25, 1e12));
  const Peaks card{{1e12}, Estimate{6e12}, {1000}, {5e11}};
  EXPECT_EQ(ceiling_of(4e6, 1e9, 1e4, card, Arithmetic::fp64).fraction, 0.5);
  EXPECT_EQ(ceiling_of(4e6, 1e9, 1e4, card, Arithmetic::emulated_fp32).peak_flop_per_s, 2e12);
  EXPECT_EQ(ceiling_of(4e6, 1e9, 1e4, card, Arithmetic::tensor).peak_flop_per_s, 6e12);
  EXPECT_EQ(ceiling_of(4e6, 1e9, 1e4, peaks, Arithmetic::tensor).peak_flop_per_s, 1e12);
  EXPECT_THAT(ceiling_of(2e4, 1e6, 1e4, peaks, Arithmetic::fp32),
              testing::FieldsAre(Bound::memory, 0.5, 1e12));
  EXPECT_THAT(ceiling_of(3000, 1e3, 1500, peaks, Arithmetic::fp32),
              testing::FieldsAre(Bound::launch, 0.5, 1e12));
}

TEST(Ceilings, HoldAWideFilterOfBytesAgainstTensorCores) {
  const auto units = [](const char* window, const char* depth) {
    const DeclaredCase declared =
        declare(workload_named("convolve"), {.params = {{"window", window}, {"depth", depth}}});
    return std::ranges::find(declared.variants, "gpu-tuned", &detail::VariantSpec::name)->arithmetic;
  };
  EXPECT_EQ(units("7", "8"), Arithmetic::tensor);
  EXPECT_EQ(units("3", "8"), std::nullopt);
  EXPECT_EQ(units("7", "16"), std::nullopt);
}

TEST(Ceilings, HoldBf16AgainstTensorCoresOnlyFromAmpereOn) {
  const DeclaredCase bf16 = declare(workload_named("matmul"), {.params = {{"precision", "bf16"}}});
  const Variant library{{.on_gpu = true, .arithmetic = Arithmetic::tensor}};
  EXPECT_EQ(arithmetic_of(library, bf16, {.gpu = GpuInfo{.compute_capability = "7.5"}}), Arithmetic::fp32);
  EXPECT_EQ(arithmetic_of(library, bf16, {.gpu = GpuInfo{.compute_capability = "10.0"}}), Arithmetic::tensor);
}

using Cgroups = InFolder;

TEST_F(Cgroups, TheTightestAncestorSetsTheLimit) {
  write("membership", "0::/jobs/mine\n");
  write("jobs/cpu.max", "250000 100000\n");
  write("jobs/mine/cpu.max", "max 100000\n");
  write("jobs/memory.max", "max\n");
  write("jobs/mine/memory.max", "1000\n");
  write("jobs/mine/memory.current", "700\n");
  write("jobs/mine/memory.stat", "anon 1\ninactive_file 200\n");
  EXPECT_THAT(cgroup_limits(folder() / "membership", folder()), testing::FieldsAre(2.5, 500));
}

TEST_F(Cgroups, OfTheFirstVersionCountToo) {
  write("membership", "4:cpu,cpuacct:/mine\n");
  write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("cpu,cpuacct/mine/cpu.cfs_quota_us", "300000\n");
  write("cpu,cpuacct/mine/cpu.cfs_period_us", "100000\n");
  EXPECT_THAT(cgroup_limits(folder() / "membership", folder()), testing::FieldsAre(3, std::nullopt));
}

TEST_F(Cgroups, OfTheFirstVersionGiveUpTheCachedFilesOfTheirChildren) {
  write("membership", "5:memory:/job/step\n");
  write("memory/job/memory.limit_in_bytes", "1000\n");
  write("memory/job/memory.usage_in_bytes", "900\n");
  write("memory/job/memory.stat", "inactive_file 0\ntotal_inactive_file 600\n");
  EXPECT_EQ(cgroup_limits(folder() / "membership", folder()).free_bytes, 700);
}

using CpuNames = InFolder;

TEST_F(CpuNames, AreReadOnArmToo) {
  write("x86", "processor\t: 0\nmodel name\t: Some CPU @ 2 GHz\n");
  write("arm", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n");
  EXPECT_EQ(cpu_model(folder() / "x86"), "Some CPU @ 2 GHz");
  EXPECT_EQ(cpu_model(folder() / "arm"), "Arm CPU, maker 0x41, part 0xd4f");
}

}  // namespace
}  // namespace photofinish::test
