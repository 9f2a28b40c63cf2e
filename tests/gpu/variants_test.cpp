// Every GPU variant against its reference: between guards, and in buffers of their exact sizes, where
// compute-sanitizer sees any stray access.
#include <ranges>
#include <utility>

#include "app/engine/race.hpp"
#include "app/machine/gpu/cuda.hpp"
#include "app/machine/host_side.hpp"
#include "kernels/image/image.hpp"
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

  void expect_tuned_right(const Request& request) {
    const std::unique_ptr<ReadyCase> ready = load(request);
    SCOPED_TRACE(ready->description());
    expect_right_in_exact_buffers(ready->loaded, ready->variant("gpu-tuned"));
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
      const std::vector<std::int64_t>& sides = ready->declared.buffers.back().sides;
      const bool tiny = std::min(sides[0] / ready->declared.batch,
                                 sides[std::min<std::size_t>(1, sides.size() - 1)]) < 32 ||
                        GetParam() == "letterbox";
      if (results[i].name == "npp" && tiny && results[i].reason.ends_with("all border")) continue;
      if (results[i].name == "gpu-tiled" && (shrinks_far(request) || results[i].reason.ends_with("49,152")))
        continue;
      EXPECT_EQ(results[i].skip, Skip::profiled) << results[i].reason;
      if (!results[i].library) expect_right_in_exact_buffers(ready->loaded, ready->variants[i]);
    }
  }

  void expect_right_in_each_form(const Size& size) {
    expect_right({.size = size}, std::nullopt);
    if (GetParam() == "median") expect_right({size, {{"window", "5"}, {"channels", "3"}}}, std::nullopt);
    if (GetParam() == "erode") expect_tuned_right({Size{3 * size[0], 2 * size[1]}, {{"window", "51"}}});
    if (GetParam() == "dilate") expect_tuned_right({Size{2 * size[0], size[1]}, {{"window", "13"}}});
    if (GetParam() == "resize") {
      for (const char* scale : {"0.5", "0.501", "1.13"}) {
        expect_right({size, {{"scale", scale}}}, std::nullopt);
        expect_tuned_right({size, {{"scale", scale}, {"channels", "3"}}});
      }
    }
    if (GetParam() == "transpose") return;
    expect_right({Size{size[0] / 2 + 1, size[1] / 2}, {{"batch", "3"}}}, std::nullopt);
    expect_tuned_right({Size{size[0] / 2, size[1] / 2}, {{"batch", "3"}}});
    if (GetParam() == "equalize" || GetParam() == "nv12") return;
    expect_tuned_right({Size{size[0] / 2 + 1, size[1] / 2}, {{"batch", "2"}, {"channels", "3"}}});
    for (const char* depth : {"16", "32f"}) expect_right({size, {{"depth", depth}}}, std::nullopt);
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
    for (const Size& size : {Size{1920, 1080}, Size{2001, 999}, Size{2002, 998}}) {
      expect_right_in_each_form(size);
    }
    return;
  }
  for (const char* precision : precisions) {
    for (const Size& size : std::vector<Size>{{2040, 2044, 70},
                                              {2047, 2041, 37},
                                              {4300, 2056, 264},
                                              {1100, 1000, 520},
                                              {3, 4100, 5000},
                                              {100, 200, 9000}}) {
      expect_right({size, {{"precision", precision}}}, std::nullopt);
    }
  }
}

class GpuStencils : public GpuVariants {};

// Each window has its own stencil, and a row that starts on 16 bytes its own schedule. The last two sizes are
// too large for the kernels that small images get.
TEST_P(GpuStencils, MatchTheReference) {
  const std::map<std::string, std::vector<int>> windows{
      {"blur", {3, 5, 7, 17, 19, 31}},        {"box", {3, 5, 7, 9, 17, 19, 31}},
      {"convolve", {3, 5, 7, 9, 11, 13, 15}}, {"median", {3, 5, 7}},
      {"erode", {3, 5, 7, 15, 19}},           {"sobel", {0}}};
  // Few samples, but more rows than one layer of a grid covers.
  if (GetParam() == "convolve") expect_tuned_right({Size{1, 270'000}, {{"window", "1"}}});
  for (const int window : windows.at(GetParam())) {
    for (const Size& size : {Size{16, 1}, Size{35, 1}, Size{32, 2}, Size{528, 3}, Size{33, 34},
                             Size{528, 601}, Size{503, 671}}) {
      for (const char* channels : {"1", "3"}) {
        Request request{size,
                        {{"channels", channels}, {"batch", size[1] == 34 || size[1] == 671 ? "2" : "1"}}};
        if (window > 0) request.params["window"] = std::to_string(window);
        expect_tuned_right(request);
        if (window > 5 && GetParam() != "box") continue;
        for (const char* depth : {"16", "32f"}) {
          request.params["depth"] = depth;
          expect_tuned_right(request);
        }
      }
    }
  }
}

// Only a large image gets the median with no strips, and the strips for wide erosions.
TEST_P(GpuStencils, MatchTheReferenceOnLargeImages) {
  if (GetParam() == "median") {
    for (int width = 1500; width < 1516; ++width) {
      expect_tuned_right({Size{width, 1501}});
      expect_tuned_right({Size{width - 1200, 257}, {{"channels", "3"}, {"batch", "11"}}});
    }
    return;
  }
  const std::vector<int> windows = GetParam() == "erode" ? std::vector{7, 9, 11, 13, 15, 17} : std::vector{7};
  for (const int window : windows) {
    for (const Size& size : {Size{912, 803}, Size{899, 830}}) {
      Request request{size, {{"batch", "3"}}};
      if (GetParam() != "sobel") request.params["window"] = std::to_string(window);
      expect_tuned_right(request);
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
  // Kernels that no case so small gets.
  if (GetParam() == "blur" || GetParam() == "box") expect_tuned_right({Size{528, 601}, {{"window", "15"}}});
  if (GetParam() == "convolve") expect_tuned_right({Size{528, 301}, {{"channels", "3"}, {"window", "11"}}});
  if (GetParam() != "matmul") return;
  for (const Size& size : {Size{761, 776, 300}, Size{101, 264, 1000}, Size{1409, 3096, 200}})
    expect_tuned_right({size, {{"precision", "bf16"}}});
}

class GpuProducts : public GpuVariants {};

TEST_P(GpuProducts, MatchTheReferenceInEachTiling) {
  // As a card of 132 multiprocessors chooses. None is a whole number of tiles.
  const std::vector<Size> each_tile{
      {23, 24, 136},     {27, 64, 640},      {129, 2656, 136},  {155, 2840, 200},  {193, 2616, 136},
      {211, 2872, 136},  {229, 2680, 200},   {293, 2952, 136},  {305, 3096, 136},  {341, 2824, 136},
      {353, 1992, 136},  {419, 3080, 136},   {453, 3208, 136},  {521, 3128, 136},  {723, 3384, 200},
      {785, 3384, 136},  {829, 1032, 136},   {1071, 1048, 136}, {1075, 3392, 200}, {1089, 3136, 200},
      {1171, 3080, 136}, {1217, 2560, 136},  {1289, 2632, 136}, {1309, 3160, 136}, {1331, 2568, 136},
      {1409, 3096, 200}, {1449, 1032, 136},  {1543, 1800, 136}, {1575, 2616, 200}, {1585, 776, 136},
      {1617, 3080, 520}, {1663, 2392, 200},  {1683, 1160, 136}, {1693, 392, 136},  {1701, 776, 136},
      {1743, 1384, 200}, {1793, 1832, 136},  {1807, 1736, 136}, {1825, 1928, 200}, {1829, 1792, 200},
      {1849, 3240, 520}, {1877, 776, 136},   {1953, 392, 136},  {1965, 1736, 520}, {2115, 1176, 136},
      {2117, 80, 200},   {2213, 1688, 136},  {2307, 2056, 200}, {2359, 824, 136},  {2563, 1688, 200},
      {2585, 1560, 200}, {2599, 792, 136},   {2617, 152, 136},  {2653, 392, 136},  {2671, 648, 136},
      {2743, 792, 200},  {2753, 648, 136},   {2805, 1608, 520}, {2883, 776, 200},  {2911, 2136, 520},
      {2965, 664, 136},  {3059, 1552, 1224}, {3077, 144, 136},  {3081, 1064, 136}, {3099, 1560, 520},
      {3157, 288, 136},  {3197, 648, 136},   {3213, 1352, 520}, {3281, 664, 136},  {3303, 1160, 136},
      {3347, 280, 136},  {3411, 648, 200}};
  const std::vector<Size> clusters{{21, 448, 1224},  {23, 640, 1000},  {25, 1736, 9000},  {33, 176, 1000},
                                   {33, 256, 1000},  {33, 2024, 9000}, {35, 128, 1000},   {65, 880, 4104},
                                   {67, 128, 1000},  {71, 520, 4104},  {77, 136, 4104},   {99, 40, 9000},
                                   {101, 128, 1000}, {135, 72, 4104},  {167, 64, 1000},   {181, 144, 9000},
                                   {215, 64, 1000},  {231, 64, 1000},  {1223, 1664, 1000}};
  const std::vector<Size> split_k{{21, 32, 520},    {39, 144, 9000},  {47, 128, 4104}, {175, 72, 9000},
                                  {279, 648, 4104}, {361, 408, 4104}, {539, 40, 1224}, {821, 712, 16392},
                                  {969, 136, 9000}, {1111, 136, 9000}};
  const std::vector<Size> several_tiles_each{{615, 2560, 136},   {971, 1984, 136},  {1457, 1056, 136},
                                             {2551, 2560, 2100}, {2577, 3208, 520}, {2879, 2560, 136},
                                             {2907, 2312, 136},  {3203, 2312, 136}, {3205, 2432, 136},
                                             {3235, 448, 304},   {3235, 3008, 520}};
  for (const char* precision : {"bf16", "fp16"}) {
    for (const auto& sizes : {each_tile, clusters, split_k, several_tiles_each}) {
      for (const Size& size : sizes) expect_tuned_right({size, {{"precision", precision}}});
    }
  }
}

using GpuConvolve = OnCard<>;

TEST_F(GpuConvolve, KeepsASmallTapBesideAHugeOne) {
  // Only the middle column is lit, so the huge tap meets zeros wherever the small one meets light.
  constexpr ImageShape shape{16, 1, 1};
  std::vector<std::uint8_t> image(shape.width);
  image[8] = 200;
  ConvolveTaps taps{5};
  taps.weight[2][0] = 1e6F;
  taps.weight[2][2] = 0.3F;
  const auto in = gpu::upload<std::uint8_t>(image, stream());
  const gpu::DeviceBuffer<std::uint8_t> out(image.size());
  kernels::convolve_tuned(in.data(), out.data(), shape, taps, stream());
  gpu::finish(stream());
  EXPECT_EQ(side().view_on_host(std::as_bytes(out.span()))[8], std::byte{60});
}

/// In parts, which can run side by side under a sanitizer.
constexpr std::size_t chain_parts = 6;
using GpuPipelines = OnCard<testing::TestWithParam<std::size_t>>;

TEST_P(GpuPipelines, RandomChainsAgreeWithOpenCv) {
  HostSide cpu(1 << 20);
  const Workload workload = workload_named("pipeline");
  std::vector<Request> requests = test_requests(workload, 12);
  std::ranges::move(fused_requests(120), std::back_inserter(requests));
  for (std::size_t i = GetParam(); i < requests.size(); i += chain_parts) {
    ReadyCase ready(workload, requests[i]);
    SCOPED_TRACE(ready.description());
    std::erase_if(ready.variants, [](const Variant& variant) { return !variant.on_gpu; });
    for (const VariantResult& result :
         ready.race({&cpu, &side()}, {.cache = CacheState::warm, .profile = true})) {
      if (result.name == "npp" && result.status == Status::skipped) continue;
      if (result.name == "gpu-tiled" && result.reason.ends_with("49,152")) continue;
      EXPECT_EQ(result.skip, Skip::profiled) << result.name << ": " << result.reason;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuPipelines, testing::Range(std::size_t{0}, chain_parts));
INSTANTIATE_TEST_SUITE_P(, GpuStencils,
                         testing::Values("blur", "box", "convolve", "median", "erode", "sobel"),
                         [](const auto& each) { return each.param; });
INSTANTIATE_TEST_SUITE_P(, GpuProducts, testing::Values("matmul"),
                         [](const auto& each) { return each.param; });
INSTANTIATE_TEST_SUITE_P(, GpuVariants, testing::ValuesIn(workload_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace photofinish::test
