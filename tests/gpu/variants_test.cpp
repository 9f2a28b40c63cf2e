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
      {21, 24, 200},     {129, 2792, 136},  {133, 24, 640},    {137, 2992, 136},   {213, 2976, 136},
      {217, 2608, 200},  {345, 2824, 136},  {379, 2872, 136},  {523, 3144, 136},   {547, 3336, 136},
      {629, 1080, 136},  {789, 904, 136},   {857, 2904, 200},  {969, 904, 136},    {981, 3264, 136},
      {1027, 2984, 136}, {1069, 1048, 136}, {1077, 3392, 136}, {1105, 904, 136},   {1163, 3112, 136},
      {1181, 1672, 136}, {1201, 3128, 304}, {1287, 2312, 136}, {1307, 2624, 136},  {1319, 1032, 136},
      {1323, 2568, 136}, {1323, 3144, 136}, {1373, 1736, 136}, {1373, 3112, 136},  {1409, 1424, 136},
      {1463, 1568, 520}, {1465, 1032, 136}, {1513, 3080, 200}, {1541, 1176, 136},  {1585, 1672, 136},
      {1651, 1800, 136}, {1671, 2312, 136}, {1797, 2568, 136}, {1813, 1832, 136},  {1829, 3080, 520},
      {1851, 520, 136},  {1877, 776, 136},  {1879, 1800, 136}, {1917, 1288, 136},  {1943, 3208, 520},
      {1961, 72, 304},   {1985, 2624, 520}, {2083, 2696, 520}, {2375, 808, 136},   {2383, 1216, 136},
      {2545, 808, 136},  {2569, 1624, 136}, {2593, 808, 136},  {2651, 1552, 136},  {2699, 1352, 136},
      {2717, 776, 200},  {2729, 1160, 200}, {2803, 1640, 520}, {2887, 2152, 1000}, {2913, 200, 136},
      {2989, 264, 136},  {3001, 152, 136},  {3021, 536, 136},  {3073, 1288, 136},  {3077, 264, 136},
      {3117, 392, 136},  {3147, 408, 136},  {3201, 776, 136},  {3209, 648, 136},   {3275, 776, 136},
      {3343, 272, 136},  {3395, 296, 136}};
  const std::vector<Size> clusters{{21, 320, 1000},  {23, 512, 1000},  {33, 256, 1000},   {35, 1896, 9000},
                                   {39, 192, 1000},  {39, 1080, 9000}, {47, 328, 9000},   {65, 408, 9000},
                                   {77, 136, 4104},  {77, 328, 9000},  {79, 144, 1000},   {101, 128, 1000},
                                   {105, 136, 4104}, {141, 72, 4104},  {165, 40, 9000},   {189, 144, 9000},
                                   {195, 40, 9000},  {243, 64, 1000},  {1549, 1344, 1000}};
  const std::vector<Size> split_k{{21, 3288, 4104},  {35, 24, 520},    {35, 64, 9000},    {35, 536, 1224},
                                  {175, 72, 9000},   {249, 40, 4104},  {495, 264, 4104},  {803, 328, 4104},
                                  {807, 1032, 9000}, {841, 136, 4104}, {883, 664, 16392}, {1445, 136, 4104}};
  const std::vector<Size> several_tiles_each{
      {2103, 1168, 136}, {2309, 2944, 136},  {2369, 1024, 136}, {2489, 2464, 56},
      {2495, 656, 136},  {2551, 2560, 2100}, {2577, 3208, 520}, {2593, 3112, 136},
      {2649, 704, 136},  {2679, 2600, 136},  {2837, 1928, 56},  {2847, 1880, 136},
      {2913, 1592, 200}, {3115, 2368, 136},  {3235, 3008, 520}, {3353, 1944, 136}};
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
