#include "app/cli/values.hpp"

#include <gmock/gmock.h>

#include "app/support/text.hpp"
#include "app/support/units.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

TEST(Sizes, AreReadAsPeopleTypeThem) {
  using Sizes = std::vector<Size>;
  EXPECT_EQ(parse_sizes("--size", "256, 1000,256"), (Sizes{{256}, {1000}}));
  EXPECT_EQ(parse_sizes("--size", "2X3×4"), (Sizes{{2, 3, 4}}));
  EXPECT_EQ(parse_sizes("--size", "640 x 480,4K"), (Sizes{{640, 480}, {3840, 2160}}));
  EXPECT_EQ(parse_sizes("--size", "16..100"), (Sizes{{16}, {32}, {64}}));
  EXPECT_EQ(parse_sizes("--size", "720p"), (Sizes{{1280, 720}}));
  EXPECT_EQ(parse_sizes("--size", "1080p..8k"), (Sizes{{1920, 1080}, {3840, 2160}, {7680, 4320}}));
  EXPECT_EQ(parse_sizes("--size", "1..1073741824").size(), 31U);
}

TEST(Sizes, AreRefusedWhenMalformed) {
  for (const char* text : {"", "0", "5x0", "-4", "4x", "x4", "1x2x3x4", "1.5", "1e3", "big", "4,,5", "64..16",
                           "16..", "1..2..4", "16..4k", "99999999999999999999", "1073741825"}) {
    EXPECT_THROW(parse_sizes("--size", text), UsageError) << text;
  }
}

TEST(Ranges, DoubleUpToTheirEnd) {
  EXPECT_THAT(expand_ranges("--batch", "3 .. 13,6,1"), testing::ElementsAre("3", "6", "12", "1"));
  for (const char* text : {"0..4", "8..4", "4..", "..4", "1..x", "1..99999999999999999999"})
    EXPECT_THROW(expand_ranges("--batch", text), UsageError) << text;
}

TEST(Blocks, AreSquareUnlessBothSidesAreGiven) {
  EXPECT_THAT(parse_blocks("--block", "16,32x8,16x16"),
              testing::ElementsAre(testing::FieldsAre(16, 16), testing::FieldsAre(32, 8)));
  EXPECT_THROW(parse_blocks("--block", "8x8x8"), UsageError);
}

TEST(GivenParams, GatherTheValuesOfEachName) {
  GivenParams params;
  add_params("--param", "window=3,5,sigma=2", params);
  add_params("--param", "window=7", params);
  EXPECT_THAT(params.at("window"), testing::FieldsAre("--param window", testing::ElementsAre("3", "5", "7")));
  EXPECT_THAT(params.at("sigma").values, testing::ElementsAre("2"));
  EXPECT_THROW(add_params("--param", "3,window=5", params), UsageError);
}

TEST(TunedMacros, HaveEachValueOnce) {
  EXPECT_THAT(parse_tuning("--tune", "TILE=8,16,8"),
              testing::FieldsAre("TILE", testing::ElementsAre("8", "16")));
  EXPECT_THROW(parse_tuning("--tune", "TILE"), UsageError);
}

TEST(Units, KeepThreeDigitsAcrossEachStep) {
  EXPECT_EQ(format_time(999.4), "999 ns");
  EXPECT_EQ(format_time(999.6), "1.00 µs");
  EXPECT_EQ(format_time(9996), "10.0 µs");
  EXPECT_EQ(format_time(2.5e9), "2.50 s");
  EXPECT_EQ(format_scaled(52.84e12, "FLOP/s"), "52.8 TFLOP/s");
  EXPECT_EQ(format_bytes(12), "12 B");
  EXPECT_EQ(format_ratio(0.012345), "0.0123×");
  EXPECT_EQ(format_ratio(12345), "12,300×");
  EXPECT_EQ(format_count(1002003), "1,002,003");
}

TEST(Text, CannotSteerATerminal) { EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9bµ"), "a?[2J??µ"); }

TEST(Text, WrapsAt100Columns) {
  const std::string word(49, 'w');
  EXPECT_EQ(wrap("> ", word + " " + word), "> " + word + "\n  " + word + "\n");
  EXPECT_EQ(wrap(">", word + " " + word), ">" + word + " " + word + "\n");
}

TEST(Text, WrapsAUnitWithItsFigure) {
  EXPECT_EQ(wrap("", "It takes 29.7 µs, at 2.5 GB/s", 13), "It takes\n29.7 µs, at\n2.5 GB/s\n");
  EXPECT_EQ(wrap("", "It takes 29.7 samples", 13), "It takes 29.7\nsamples\n");
}

}  // namespace
}  // namespace photofinish
