// Every GPU variant against its reference: between guards, and in buffers of their exact sizes, where
// compute-sanitizer sees any stray access.
#include <ranges>
#include <utility>

#include "app/engine/race.hpp"
#include "app/machine/gpu/cuda.hpp"
#include "app/machine/host_side.hpp"
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

/// The input under a block may then be more than shared memory holds.
bool shrinks_far(const Request& request) {
  return request.params.contains("scale") && std::stod(request.params.at("scale")) < 0.2;
}

class GpuVariants : public OnCard<testing::TestWithParam<std::string>> {
 protected:
  [[nodiscard]] std::unique_ptr<ReadyCase> load(const Request& request) const {
    auto ready = std::make_unique<ReadyCase>(workload_named(GetParam()), request);
    std::erase_if(ready->variants, [&](const Variant& variant) {
      return !variant.on_gpu || !ready->has_form(variant, side().target({}).code_path);
    });
    return ready;
  }

  /// On Hopper, a matrix product also takes the path of other cards.
  void expect_right_in_exact_buffers(const LoadedCase& loaded, const Variant& variant) {
    Target target = side().target(variant.block);
    expect_right_in_exact_buffers(loaded, loaded.prepare(variant.set_up, target));
    if (variant.arithmetic && std::exchange(target.code_path.hopper_instructions, false)) {
      SCOPED_TRACE("mma.sync");
      expect_right_in_exact_buffers(loaded, loaded.prepare(variant.set_up, target));
    }
  }

  void expect_right_in_exact_buffers(const LoadedCase& loaded, const detail::Prepared& prepared) {
    const gpu::DeviceBuffer<std::byte> scratch(prepared.scratch_bytes);
    std::vector<gpu::DeviceBuffer<std::byte>> buffers;
    std::vector<std::byte*> pointers;
    for (const BufferSpec& buffer : loaded.declared.buffers) {
      const std::size_t index = pointers.size();
      const Bytes bytes = buffers.emplace_back(buffer.bytes()).span();
      side().copy(loaded.input(index), bytes);
      if (!buffer.is_read())
        side().write_through_host(bytes, [&](Bytes host) { poison(buffer, loaded.right(index), host); });
      pointers.push_back(bytes.data());
    }
    side().call_once(prepared.call, {stream(), prepared.target.block, pointers.data(), scratch.data()});
    const std::size_t output = loaded.declared.first_output();
    EXPECT_NO_THROW(
        static_cast<void>(loaded.judge(output, side().view_on_host(buffers[output].span()), std::nullopt)));
  }

  void expect_right(const Request& request, std::optional<Block> block) {
    const std::unique_ptr<ReadyCase> ready = load(request);
    SCOPED_TRACE(ready->description());
    for (Variant& variant : ready->variants) {
      if (variant.block && block) variant.block = block;
    }
    const std::vector<VariantResult> results = ready->race(sides(), {.profile = true});
    ASSERT_GE(results.size(), 3U);
    for (std::size_t i = 0; i < results.size(); ++i) {
      SCOPED_TRACE(results[i].label());
      // NPP declines an image that is all border, which no filter's is at 32 pixels a side. Nothing else is
      // excused.
      const bool tiny = std::ranges::min(ready->declared.buffers.back().sides | std::views::take(2)) < 32;
      if (results[i].name == "npp" && tiny && results[i].reason.ends_with("all border")) continue;
      if (results[i].name == "gpu-tiled" && (shrinks_far(request) || results[i].reason.ends_with("49,152")))
        continue;
      EXPECT_EQ(results[i].reason, profiled_reason);
      if (!results[i].library) expect_right_in_exact_buffers(ready->loaded, ready->variants[i]);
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
  const std::size_t dimensions = declare(workload_named(GetParam()), {}).size.size();
  if (dimensions == 1) return expect_right({.size = Size{70'000'003}}, std::nullopt);
  if (dimensions == 2) {
    for (const Size& size : {Size{1920, 1080}, Size{2001, 999}}) {
      expect_right({.size = size}, std::nullopt);
      if (GetParam() == "transpose" || GetParam() == "equalize") continue;
      for (const char* depth : {"16", "32f"}) expect_right({size, {{"depth", depth}}}, std::nullopt);
    }
    return;
  }
  for (const char* precision : {"fp32", "bf16"}) {
    for (const Size& size :
         std::vector<Size>{{2040, 2044, 70}, {2047, 2041, 37}, {4300, 2056, 264}, {1100, 1000, 520}}) {
      expect_right({size, {{"precision", precision}}}, std::nullopt);
    }
  }
}

// Few enough threads and calls for compute-sanitizer's racecheck, which watches all of shared memory.
TEST_P(GpuVariants, ShareMemorySafely) {
  for (const Request& request : test_requests(workload_named(GetParam()), 6)) {
    const DeclaredCase declared = declare(workload_named(GetParam()), request);
    const double bytes = GetParam() == "reduce" ? declared.input_bytes() : declared.output_bytes();
    if (bytes < 2000 || bytes > 70'000 || shrinks_far(request)) continue;
    const std::unique_ptr<ReadyCase> ready = load(request);
    SCOPED_TRACE(ready->description());
    for (const Variant& variant : ready->variants) {
      const bool shares = !variant.library && variant.name != "gpu-naive";
      if (shares && (!variant.block || declared.operation_count() < 3e6))
        expect_right_in_exact_buffers(ready->loaded, variant);
    }
  }
}

using GpuPipelines = OnCard<>;

TEST_F(GpuPipelines, RandomChainsAgreeWithOpenCv) {
  HostSide cpu(1 << 20);
  const Workload workload = workload_named("pipeline");
  for (const Request& request : test_requests(workload, 12)) {
    ReadyCase ready(workload, request);
    SCOPED_TRACE(ready.description());
    std::erase_if(ready.variants, [](const Variant& variant) { return !variant.on_gpu; });
    for (const VariantResult& result :
         ready.race({&cpu, &side()}, {.cache = CacheState::warm, .profile = true})) {
      if (result.name == "npp" && result.status == Status::skipped) continue;
      if (result.name == "gpu-tiled" && result.reason.ends_with("49,152")) continue;
      EXPECT_EQ(result.reason, profiled_reason) << result.name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuVariants, testing::ValuesIn(workload_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace photofinish::test
