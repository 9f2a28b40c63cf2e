// Every GPU variant against its reference: between guards, and in buffers of their exact sizes, where
// compute-sanitizer sees any stray access.
#include <utility>
#include "app/gpu/cuda.hpp"
#include "app/measure/race.hpp"
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

/// The input under a block may then be more than shared memory holds.
bool shrinks_far(const Request& request) { return request.scale.value_or(1) < 0.2; }

class GpuVariants : public OnCard<testing::TestWithParam<std::string>> {
 protected:
  [[nodiscard]] Job load(const Request& request) const {
    Job job = workload_named(GetParam()).plan(request).load().job;
    std::erase_if(job.variants, [&](const Variant& variant) {
      return variant.side != Processor::gpu || !has_form(variant.name, request, side().setting({}).path);
    });
    return job;
  }

  /// On Hopper, a matrix product also takes the path of other cards.
  void expect_right_in_exact_buffers(const Job& job, const Variant& variant) {
    Setting setting = side().setting(variant.block);
    expect_right_in_exact_buffers(job, variant.prepare(setting));
    const bool tensor_cores = !variant.block && variant.arithmetic != Arithmetic::fp32;
    if (tensor_cores && std::exchange(setting.path.hopper_instructions, false)) {
      SCOPED_TRACE("mma.sync");
      expect_right_in_exact_buffers(job, variant.prepare(setting));
    }
  }

  void expect_right_in_exact_buffers(const Job& job, const Runner& runner) {
    const gpu::DeviceBuffer<std::byte> output(job.output_bytes);
    const gpu::DeviceBuffer<std::byte> scratch(runner.scratch_bytes);
    Operands operands{.output = output.span(), .scratch = scratch.span()};
    std::vector<gpu::DeviceBuffer<std::byte>> inputs;
    for (std::size_t i = 0; i < job.inputs.size(); ++i) {
      operands.inputs.at(i) = inputs.emplace_back(gpu::upload(job.inputs[i], stream())).span();
    }
    side().write_through_host(output.span(), job.poison);
    side().call_once(runner.call, operands);
    EXPECT_NO_THROW(job.judge(side().view_on_host(output.span())));
  }

  void expect_right(const Request& request, std::optional<Block> block) {
    SCOPED_TRACE(describe(request));
    Job job = load(request);
    for (Variant& variant : job.variants) {
      if (variant.block && block) variant.block = block;
    }
    const std::vector<VariantResult> results = race(job, sides(), {.profile = true}).variants;
    for (std::size_t i = 0; i < results.size(); ++i) {
      SCOPED_TRACE(results[i].label());
      // A library may decline a case, as NPP does an image that is all border; our own kernels may not.
      if (results[i].library && results[i].status == Status::skipped) continue;
      if (results[i].name == "gpu-tiled" && shrinks_far(request)) continue;
      EXPECT_EQ(results[i].reason, profiled_reason);
      if (!results[i].library) expect_right_in_exact_buffers(job, job.variants[i]);
    }
  }
};

TEST_P(GpuVariants, MatchTheReference) {
  const std::vector<Block> blocks{{32, 8}, {1, 1}, {10, 10}, {32, 32}, {7, 3}, {256, 1}, {2, 128}};
  std::size_t turn = 0;
  for (const Request& request : test_requests(workload_named(GetParam()), 40)) {
    expect_right(request, blocks[turn++ % blocks.size()]);
  }
}

TEST_P(GpuVariants, MatchTheReferenceAtSizesThatFillTheCard) {
  const Workload& workload = workload_named(GetParam());
  if (workload.dimensions == 2) {
    for (const Size& size : {Size{1920, 1080}, Size{2001, 999}})
      expect_right({.size = size, .channels = workload.only_channels}, std::nullopt);
    return;
  }
  for (const char* precision : {"fp32", "bf16"}) {
    for (const Size& size :
         std::vector<Size>{{2040, 2044, 70}, {2047, 2041, 37}, {4300, 2056, 264}, {1100, 1000, 520}}) {
      expect_right({.size = size, .precision = precision}, std::nullopt);
    }
  }
}

// Few enough threads and calls for compute-sanitizer's racecheck, which watches all of shared memory.
TEST_P(GpuVariants, ShareMemorySafely) {
  const Workload& workload = workload_named(GetParam());
  for (const Request& request : test_requests(workload, 6)) {
    const Job job = load(request);
    if (job.output_bytes < 2000 || job.output_bytes > 70'000 || shrinks_far(request)) continue;
    SCOPED_TRACE(describe(request));
    for (const Variant& variant : job.variants) {
      const bool shares = !variant.library && variant.name != "gpu-naive";
      if (shares && (!variant.block || job.operations < 3e6)) expect_right_in_exact_buffers(job, variant);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuVariants, testing::ValuesIn(workload_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace photofinish::test
