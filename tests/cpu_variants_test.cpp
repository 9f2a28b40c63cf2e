// Every CPU variant against its reference, in buffers of exact sizes, where a sanitizer sees stray accesses.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <omp.h>

#include <new>

#include "tests/helpers/cases.hpp"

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

void expect_right(const Job& job, const Variant& variant) {
  SCOPED_TRACE(variant.name);
  const Runner runner = variant.prepare({});
  const ExactBuffer output(job.output_bytes);
  const ExactBuffer scratch(runner.scratch_bytes);
  job.poison(output.bytes());
  std::ranges::fill(scratch.bytes(), std::byte{0xff});
  Operands operands{.output = output.bytes(), .scratch = scratch.bytes()};
  std::ranges::copy(job.inputs, operands.inputs.begin());
  // A library's fastest call may be wrong; the program then races the other.
  (runner.second_choice ? runner.second_choice : runner.call)(operands);
  EXPECT_NO_THROW(job.judge(output.bytes()));
}

class CpuVariants : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(CpuVariants, MatchTheReferenceOnEverySimdTarget) {
  const Workload& workload = workload_named(GetParam());
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (const Request& request : test_requests(workload, 40)) {
    SCOPED_TRACE(describe(request));
    omp_set_num_threads(1 + static_cast<int>(request.seed % 5));
    const Job job = workload.plan(request).load().job;
    for (const Variant& variant : job.variants) {
      if (variant.side != Processor::cpu || !has_form(variant.name, request)) continue;
      for (const std::int64_t target :
           std::span(targets).first(variant.name == "cpu-tuned" ? targets.size() : 1)) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        expect_right(job, variant);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, CpuVariants, testing::ValuesIn(workload_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace photofinish::test
