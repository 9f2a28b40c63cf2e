// Taps files, as people type and save them.
#include "app/workloads/image/taps.hpp"

#include <gmock/gmock.h>

#include "photofinish/errors.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Taps, ReadTheSameHoweverTheyAreTyped) {
  const ConvolveTaps clean = parse_taps("1 2 3\n0 -0.5 0\n0.25 8 9\n");
  EXPECT_EQ(clean.window, 3);
  EXPECT_EQ(clean.weight[1][1], -0.5F);
  EXPECT_EQ(clean.weight[2][0], 0.25F);
  for (const char* text :
       {"1\t2\t3\n0\t−0.5\t0\n0.25\t8\t9", "1,2,3\r\n0,-0.5,0\r\n0.25,8,9\r\n,,\r\n",
        "\xef\xbb\xbf"
        "1; 2; 3\r0; -.5; -0\r1/4; +8; 9e0\r",
        "# A title, with a comma\n\n  1, 2, 3,\n\n0,\t-1/2, 0, # why\n\"0.25\",\"8\",\"9\"\n\n"}) {
    EXPECT_EQ(taps_hash(parse_taps(text)), taps_hash(clean)) << text;
  }
  EXPECT_NE(taps_hash(parse_taps("3 2 1\n0 -0.5 0\n0.25 8 9\n")), taps_hash(clean));
}

TEST(Taps, PadAFilterThatIsNotSquare) {
  EXPECT_EQ(taps_hash(parse_taps("1 2 3")), taps_hash(parse_taps("0 0 0\n1 2 3\n0 0 0")));
  EXPECT_EQ(taps_hash(parse_taps("1\n2\n3")), taps_hash(parse_taps("0 1 0\n0 2 0\n0 3 0")));
}

TEST(Taps, NameTheLineOfEachFault) {
  using namespace std::string_literals;
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"1 2 3\n\n1 2\n1 2 3", "line 3: 2 weights, where line 1 has 3"},
           {"#\n1 2\n3 4", "line 2: 2 weights, so there is no centre"},
           {"1 2 3\r\n1 2 3\r\n", "line 2: 2 rows"},
           {"0,25;0,5;0,25", "line 1: it mixes separators"},
           {"1\n0,25 0,5 0,25", "line 2: it mixes separators"},
           {"1,,3", "line 1: a weight is missing"},
           {"1 two 3", "line 1: 'two' is not a number"},
           {"1 nan 3", "'nan' is not a number"},
           {"1 1/0 3", "'1/0' is not a number"},
           {"1e30", "over the limit"},
           {"600\n600\n600", "line 2: the weights' magnitudes"},
           {"1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1", "17 weights, and the limit is 15"},
           {"\xff\xfe"
            "1\0"s,
            "UTF-16"},
           {"# nothing\n", "no weights"}}) {
    const std::string& typed = text;
    EXPECT_THAT([&] { parse_taps(typed); }, ThrowsMessage<UsageError>(HasSubstr(words))) << text;
  }
}

TEST(Taps, RefuseASpreadsheetsErrorCells) {
  for (const char* text : {"1,2,3\n#N/A,#N/A,#N/A\n#N/A,5,6", "1,2,3\n4,5,6,#REF!", "1;2;3\n#DIV/0!;5;6",
                           "1\n#NAME?\n#NAME?", "1\t2\t3\n#VALUE!\t5\t6", "1\n\"#N/A\"", "1\n#NV",
                           "1\n#WERT!", "1\n#Н/Д", "1\n###,5,6", "1\n4,###"}) {
    EXPECT_THAT([&] { parse_taps(text); },
                ThrowsMessage<UsageError>(testing::ContainsRegex("line 2: '#.*' is a spreadsheet's error")))
        << text;
  }
  EXPECT_EQ(taps_hash(parse_taps("########\n### BLUR\n#sharp!\n# N/A\n#1/9\n1 2 3 #TODO\n#4,5,6")),
            taps_hash(parse_taps("1 2 3")));
}

TEST(Taps, AreHeldToTheByteOnlyWhereFloatIsExact) {
  EXPECT_TRUE(sums_exactly(read_taps("sharpen").weights));
  EXPECT_TRUE(sums_exactly(read_taps("unsharp").weights));
  EXPECT_FALSE(sums_exactly(read_taps("box").weights));
  EXPECT_FALSE(sums_exactly(arbitrary_taps(7)));
  EXPECT_FALSE(sums_exactly(parse_taps("1/131072 1 0")));
  EXPECT_FALSE(sums_exactly(parse_taps("0 0 0 0 0 0 1 0 0 0 0 0 0")));
}

TEST_F(Program, ConvolvesWithAFileOrANamedSet) {
  write("mine.txt", "0;-1;0\r\n-1;5;-1\r\n0;-1;0\r\n");
  const std::string race = "run convolve --size 40 --variants cpu-openmp --iterations 6 --taps ";
  const auto own = record(race + "mine.txt")["cases"][0];
  EXPECT_EQ(own["taps"], "mine.txt");
  EXPECT_EQ(own["params"]["window"], 3);
  EXPECT_EQ(own["params"], record(race + "sharpen")["cases"][0]["params"]);
  expect_refusal(race + "mine.txt --window 5", "use 3, the size of its --taps");
  expect_refusal(race + "sharper", "box, emboss, motion, sharpen, unsharp");
  expect_refusal(race + "/dev/zero", "over the limit");
  write("bad.txt", "1 2 3\n4 5\n");
  expect_refusal(race + "bad.txt", "'bad.txt': line 2");
}

}  // namespace
}  // namespace photofinish::test
