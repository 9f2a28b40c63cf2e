// What a user's variant is told when it is wrong.
#include <gmock/gmock.h>

#include "app/machine/host_side.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// `write` has to copy `in` to `out`. Returns the row's reason, which is empty if it is right.
template <class T>
std::string reason_for(const Shape& shape, const std::function<void(const T* in, T* out)>& write) {
  const auto workload = [&](Case& c) {
    const auto in = c.input<T>("in", shape);
    const auto out = c.output<T>("out", shape);
    c.answer([=](Call call) { std::copy_n(call[in], in.size(), call[out]); });
    c.cpu("mine", [=](Call call) { write(call[in], call[out]); });
  };
  ReadyCase ready({"copy", workload}, {}, true);
  ready.variants[0].tile = Block{16, 16};
  HostSide side(1 << 16);
  return ready.race({&side}, {.stopping = {.iterations = 1}}).at(0).reason;
}

/// For an image 200 wide, of which the pixels that are `missed` are left alone.
std::string reason_when_missed(bool (*missed)(int x, int y)) {
  return reason_for<std::uint8_t>({99, 200, 1}, [=](const std::uint8_t* in, std::uint8_t* out) {
    for (int i = 0; i < 99 * 200; ++i) {
      if (!missed(i % 200, i / 200)) out[i] = in[i];
    }
  });
}

TEST(Diagnosis, SaysWhereAnImageWasNotWritten) {
  EXPECT_EQ(reason_when_missed([](int, int) { return false; }), "");
  EXPECT_THAT(reason_when_missed([](int, int) { return true; }),
              testing::EndsWith("output was never written"));
  EXPECT_THAT(
      reason_when_missed([](int x, int y) { return x >= 192 || y >= 96; }),
      ContainsRegex("^1,368 of 19,800 .* at x 192, y 0.*never written.*past the last full tile of 16x16"));
  EXPECT_THAT(reason_when_missed([](int x, int y) { return x < 2 || y == 98; }),
              HasSubstr("border, within 2 "));
  EXPECT_THAT(reason_when_missed([](int x, int) { return x >= 112; }), HasSubstr("seem swapped"));
}

TEST(Diagnosis, NamesThePatternOfWrongValues) {
  EXPECT_THAT(reason_for<float>({50, 50},
                                [](const float* in, float* out) {
                                  for (int i = 0; i < 2500; ++i) out[i] = in[i % 50 * 50 + i / 50];
                                }),
              ContainsRegex("in row 0, column 1.*transposed"));
  EXPECT_THAT(reason_for<float>(1000, [](const float* in, float* out) { std::copy_n(in, 768, out); }),
              ContainsRegex("at index 768.*never written.*last 232 values"));
  EXPECT_THAT(
      reason_for<float>(
          1000, [](const float* in, float* out) { std::transform(in, in + 1000, out, out, std::minus()); }),
      HasSubstr("1,000 of 1,000"));
  EXPECT_THAT(reason_for<int>(1000, [](const int*, int* out) { std::fill_n(out, 1000, 7); }),
              testing::Not(HasSubstr(". ")));
  EXPECT_THAT(reason_for<int>(1000, [calls = std::make_shared<int>()](
                                        const int*, int* out) { std::fill_n(out, 1000, ++*calls); }),
              HasSubstr("different from run to run: threads race, or it keeps state"));
  EXPECT_THAT(reason_for<int>(1000,
                              [](const int* in, int* out) {
                                std::copy_n(in, 1000, out);
                                out[100'000] = 0;
                              }),
              HasSubstr("wrote out of bounds: 4 bytes past the end of the output"));
}

TEST(Diagnosis, RefusesCodeThatLivesOffAnEarlierAnswer) {
  EXPECT_THAT(reason_for<float>(1000,
                                [](const float* in, float* out) {
                                  for (int i = 0; i < 1000; ++i) out[i] = std::isnan(out[i]) ? in[i] : out[i];
                                }),
              HasSubstr("held an earlier answer"));
  EXPECT_THAT(reason_for<int>(1000,
                              [](const int* in, int* out) {
                                if (out[0] != in[0]) std::copy_n(in, 1000, out);
                              }),
              HasSubstr("held an earlier answer"));
}

}  // namespace
}  // namespace photofinish::test
