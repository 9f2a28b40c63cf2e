// Every CPU variant against its reference, in buffers of exact sizes, where a sanitizer sees stray accesses.
#include <gtest/gtest.h>

#include <deque>
#include <new>
#include <opencv2/imgproc.hpp>

#include "app/machine/thread_count.hpp"
#include "app/support/random.hpp"
#include "build.hpp"
#include "cpu/image/image.hpp"
#include "cpu/matmul/bf16.hpp"
#include "cpu/threads.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/program.hpp"

#ifdef HAS_HIGHWAY
#include <hwy/targets.h>
#endif

namespace photofinish::test {
namespace {

class ExactBuffer {
 public:
  explicit ExactBuffer(std::size_t bytes)
      : bytes_(static_cast<std::byte*>(operator new(bytes, alignment)), bytes) {}
  ExactBuffer(const ExactBuffer&) = delete;
  ExactBuffer& operator=(const ExactBuffer&) = delete;
  ~ExactBuffer() { operator delete(bytes_.data(), alignment); }

  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  static constexpr std::align_val_t alignment{256};
  Bytes bytes_;
};

/// Returns the output.
std::vector<std::byte> expect_right(const ReadyCase& ready, const Variant& variant) {
  SCOPED_TRACE(variant.name);
  const detail::Prepared prepared = ready.loaded.prepare(variant.set_up, {});
  // Of two ways to take a batch, the seed picks one.
  const auto& ways = prepared.alternatives;
  const detail::Function call =
      ways.empty() ? prepared.call : ways[ready.declared.seed / 2 % ways.size()].call;
  const ExactBuffer scratch(prepared.scratch_bytes);
  fill_bytes(scratch.bytes(), std::byte{0xff});
  std::deque<ExactBuffer> buffers;
  std::vector<std::byte*> pointers;
  for (const BufferSpec& buffer : ready.declared.buffers) {
    const Bytes bytes = buffers.emplace_back(buffer.bytes()).bytes();
    copy_bytes(ready.loaded.input(pointers.size()), bytes);
    if (!buffer.is_read()) poison(buffer, ready.loaded.right(pointers.size()), bytes);
    pointers.push_back(bytes.data());
  }
  call({.buffers = pointers.data(), .scratch = scratch.bytes().data()});
  const std::size_t index = ready.declared.first_output();
  const Bytes output = buffers[index].bytes();
  EXPECT_NO_THROW(static_cast<void>(ready.loaded.judge(index, output, std::nullopt)));
  return {output.begin(), output.end()};
}

/// An image's right answer is OpenCV's own, so the row `opencv` is also held against our plain loops.
void expect_opencv_agrees_with_the_plain_loops(const ReadyCase& ready) {
  const std::vector<std::byte> plain = expect_right(ready, ready.variant("cpu-serial"));
  const ValueCheck check(ready.declared.buffers[1], plain, {ready.declared.tolerance.value_or(0)});
  EXPECT_NO_THROW(static_cast<void>(check.judge(expect_right(ready, ready.variant("opencv")))));
}

void expect_right_on_every_simd_target([[maybe_unused]] const ReadyCase& ready,
                                       [[maybe_unused]] const Variant& variant) {
#ifdef HAS_HIGHWAY
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_right(ready, variant);
  }
  hwy::SetSupportedTargetsForTest(0);
#else
  EXPECT_THROW(expect_right(ready, variant), Unavailable);
#endif
}

using CpuVariants = testing::TestWithParam<std::string>;

TEST_P(CpuVariants, MatchTheReferenceOnEverySimdTarget) {
  const Workload& workload = workload_named(GetParam());
  for (const Request& request : test_requests(workload, 40)) {
    const ThreadCount threads(1 + static_cast<int>(request.seed % 5));
    const ReadyCase ready(workload, request);
    SCOPED_TRACE(ready.description());
    const bool has_opencv = std::ranges::count(ready.variants, "opencv", &Variant::name) > 0;
    if (has_opencv) expect_opencv_agrees_with_the_plain_loops(ready);
    for (const Variant& variant : ready.variants) {
      const bool done = has_opencv && (variant.name == "opencv" || variant.name == "cpu-serial");
      if (variant.on_gpu || done || !ready.has_form(variant)) continue;
      if (variant.name == "cpu-tuned") {
        expect_right_on_every_simd_target(ready, variant);
      } else {
        expect_right(ready, variant);
      }
    }
  }
}

/// The awkward cases are all too small for that.
TEST_P(CpuVariants, MatchTheReferenceWithSeveralPartsForEachThread) {
  if (!build::has_highway) GTEST_SKIP() << "this build has no Highway";
  const std::map<std::size_t, Size> sizes{{1, {1'100'003}}, {2, {1301, 853}}, {3, {1101, 1299, 9}}};
  const Workload& workload = workload_named(GetParam());
  const ThreadCount threads(2);
  const ReadyCase ready(workload, {.size = sizes.at(declare(workload, {}).size.size())});
  EXPECT_GT(cpu::useful_parts(1'100'003), 2);
  expect_right(ready, ready.variant("cpu-tuned"));
}

/// Rows that are read where they lie and in several segments, and each form that has code of its own.
TEST(CpuTuned, MatchesTheReferenceOnLongRowsInEveryForm) {
  const std::vector<std::tuple<std::string, std::string, std::vector<std::string>>> forms{
      {"erode", "window", {"3", "7", "9", "51"}},  {"blur", "window", {"3", "5", "31"}},
      {"box", "window", {"3", "15", "17", "29"}},  {"convolve", "window", {"3", "15"}},
      {"median", "window", {"3", "5", "9", "51"}}, {"resize", "scale", {"0.06", "0.3", "0.5", "1.5"}}};
  const ThreadCount threads(1);
  for (const auto& [workload, param, values] : forms) {
    for (const std::string& value : values) {
      for (const auto& [depth, channels, width] : {std::tuple("8", "1", 4166),
                                                   {"8", "3", 342},
                                                   {"16", "1", 514},
                                                   {"16", "3", 702},
                                                   {"32f", "1", 1090},
                                                   {"32f", "3", 86}}) {
        if (workload == "median" && std::stoi(value) > 5 && std::string(depth) != "8") continue;
        const ReadyCase ready(workload_named(workload),
                              {Size{width, 10}, {{param, value}, {"depth", depth}, {"channels", channels}}});
        SCOPED_TRACE(ready.description());
        expect_right_on_every_simd_target(ready, ready.variant("cpu-tuned"));
      }
    }
  }
}

/// Small whole numbers add up exactly in any order, so only the last rounding is left. The larger shapes have
/// several parts, and several slices of K.
TEST(CpuTuned, MultipliesBf16ExactlyOnItsOwnUnit) {
  if (cpu::bf16_unit() == cpu::Bf16Unit::none) GTEST_SKIP() << "this CPU has no unit for bf16";
  const ThreadCount threads(3);
  const ExactBuffer scratch(cpu::matmul_bf16_scratch());
  const auto whole_numbers = [](int rows, int columns) {
    std::vector<Bfloat16> values(row_start(rows, columns));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = Bfloat16(static_cast<float>(random_bits(rows, i) % 31) - 15);
    return values;
  };
  for (const MatmulShape shape :
       {MatmulShape{1, 1, 1}, {33, 31, 65}, {1, 700, 1100}, {1030, 3, 513}, {545, 520, 40}, {70, 90, 1537}}) {
    const std::vector a = whole_numbers(shape.m, shape.k);
    const std::vector b = whole_numbers(shape.k, shape.n);
    std::vector<Bfloat16> c(row_start(shape.m, shape.n));
    std::vector<float> exact(c.size());
    cpu::matmul_plain(std::vector<float>(a.begin(), a.end()), std::vector<float>(b.begin(), b.end()), exact,
                      shape, cpu::Threads::one);
    fill_bytes(scratch.bytes(), std::byte{0xff});
    cpu::matmul_bf16({a, b, c, shape}, scratch.bytes());
    for (std::size_t i = 0; i < c.size(); ++i)
      ASSERT_EQ(float{c[i]}, float{Bfloat16(exact[i])}) << "element " << i << " with K = " << shape.k;
  }
}

TEST_F(Program, HoldsBf16OnTheCpuAgainstTheUnitThatComputesIt) {
  if (!build::has_highway) GTEST_SKIP() << "this build has no Highway";
  const auto result = record(
      "run matmul --size 64 --precision bf16 --variants cpu-tuned,openblas --iterations 6 --cache warm");
  const auto& peaks = result["machine"]["cpu"]["peaks"];
  const bool has_unit = cpu::bf16_unit() != cpu::Bf16Unit::none;
  ASSERT_EQ(peaks.contains("tensor_flop_per_s"), has_unit);
  const auto peak_of = [&](const char* name) {
    return row(result["cases"][0], name)["ceiling"]["peak_flop_per_s"];
  };
  EXPECT_EQ(peak_of("cpu-tuned"), peaks[has_unit ? "tensor_flop_per_s" : "fma_flop_per_s"]["median"]);
  EXPECT_EQ(peak_of("openblas"), peaks["fma_flop_per_s"]["median"]);
}

/// Along the middle row of this image, the window's sum grows by one with each step, from black to white.
TEST(Box, RoundsEverySumToTheNearestLevel) {
  for (int window = 3; window <= max_box_window; window += 2) {
    const int area = window * window;
    const ImageShape shape{255 * area + window, window, 1};
    cv::Mat in(shape.height, shape.width, CV_8U);
    for (int y = 0; y < window; ++y) {
      for (int x = 0; x < shape.width; ++x) in.at<std::uint8_t>(y, x) = (x / window + y) / window;
    }
    const auto expect_nearest = [&](const cv::Mat& out, const char* name) {
      const std::uint8_t* means = out.ptr(window / 2, window / 2);
      for (int sum = 0; sum <= 255 * area; ++sum)
        ASSERT_EQ(means[sum], (sum + area / 2) / area) << name << ", window " << window << ", sum " << sum;
    };
    cv::Mat out;
    cv::blur(in, out, {window, window});
    expect_nearest(out, "opencv");
#ifdef HAS_HIGHWAY
    out = 0;
    cpu::box_tuned({in.data, in.total()}, {out.data, out.total()}, shape, window);
    expect_nearest(out, "cpu-tuned");
#endif
  }
}

INSTANTIATE_TEST_SUITE_P(, CpuVariants, testing::ValuesIn(workload_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace photofinish::test
