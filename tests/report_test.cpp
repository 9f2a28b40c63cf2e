// The views and exports, against runs that an H100 saved and printed.
#include <gmock/gmock.h>

#include "app/support/text.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Report : public Program {
 protected:
  [[nodiscard]] Outcome report(const std::string& options = "") const {
    write("run.json", json.dump());
    return run("report run.json " + options);
  }

  nlohmann::json json = saved_json("race.json");
};

TEST_F(Report, PrintsWhatTheRunItselfPrinted) {
  EXPECT_EQ(report().out, saved_text("race.txt"));
  json = saved_json("pitfalls.json");
  EXPECT_EQ(report().out, saved_text("pitfalls.txt"));
}

TEST_F(Report, FitsAHundredColumns) {
  for (const std::string& line : lines_of(report().out)) EXPECT_LE(display_width(line), 100) << line;
}

TEST_F(Report, ExportsARowForEachVariantWithItsFiguresUnrounded) {
  const std::vector<std::string> lines = lines_of(report("--csv -").out);
  ASSERT_EQ(lines.size(), 1 + 6 * 5);
  const std::vector<std::string> header = split(lines.front(), ",");
  const std::vector<std::string> cells = split(lines.back(), ",");
  ASSERT_EQ(cells.size(), header.size());
  const auto cell = [&](const char* column) {
    return cells.at(std::ranges::find(header, column) - header.begin());
  };
  const nlohmann::json variant = json["cases"].back()["variants"].back();
  EXPECT_EQ(cell("variant"), "gpu-tuned");
  EXPECT_EQ(std::stod(cell("time_ns")), variant["time_ns"]["median"]);
  EXPECT_EQ(std::stod(cell("end_to_end_speedup_high")), variant["end_to_end_speedup"]["ci95"][1]);
  EXPECT_THAT(lines[4], HasSubstr(R"(,skipped,"1089 threads, the limit is 1024",,,)"));
}

TEST_F(Report, LinksItsChartsFromWhereTheMarkdownLies) {
  write("pages/old.md", "");
  EXPECT_EQ(report("--markdown pages/run.md --charts 'my charts'").status, 0);
  EXPECT_THAT(read("pages/run.md"),
              AllOf(HasSubstr("## The answers"), HasSubstr("![blur sizes](../my%20charts/blur-sizes.svg)")));
  EXPECT_THAT(read("my charts/blur-sizes.svg"),
              AllOf(testing::StartsWith("<svg "), HasSubstr("kernel wins from")));
}

TEST_F(Report, KeepsTextAsTextInEveryFormat) {
  const std::string name = "=1+1,\"<b>|*x*\x1b[31m\n[a](b)";
  json["machine"]["gpu"]["name"] = name;
  for (nlohmann::json& result : json["cases"]) {
    result["image"] = result["variants"][0]["name"] = name;
    result["workload"] = "../" + name;
  }
  const Outcome outcome = report("--csv r.csv --markdown r.md --html r.html --charts charts");
  const std::string charts = shell("cat charts/*").out;
  for (const std::string& text : {outcome.out, read("r.csv"), read("r.md"), read("r.html"), charts}) {
    EXPECT_THAT(text, AllOf(HasSubstr("=1+1,"), Not(HasSubstr("\x1b")), Not(HasSubstr("\n[a]"))));
  }
  EXPECT_THAT(read("r.csv"),
              AllOf(HasSubstr(R"x(,"'=1+1,""<b>|*x*?[31m?[a](b)",)x"), Not(HasSubstr(",\"="))));
  EXPECT_THAT(read("r.md"), AllOf(HasSubstr(R"(\<b\>\|\*x\*?\[31m?\[a\](b))"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(read("r.html") + charts, Not(HasSubstr("<b>|")));
  EXPECT_EQ(shell("ls").out, "charts\nr.csv\nr.html\nr.md\nrun.json\n");
}

TEST_F(Report, SavesItsFilesThoughNobodyReadsOrTheDiskIsFull) {
  EXPECT_EQ(report("--csv first.csv | true").status, 0);
  const Outcome outcome = report("--csv second.csv --html /dev/full >/dev/full");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
  EXPECT_THAT(read("first.csv"), AllOf(testing::StartsWith("workload,"), testing::Eq(read("second.csv"))));
}

TEST_F(Report, RefusesExportsThatWouldCollide) {
  write("run.json", json.dump());
  expect_refusal("report run.json --csv - --markdown -", "both write to '-'");
  expect_refusal("report run.json --csv a --html ./a", "both write to");
  expect_refusal("report run.json --json run.json", "would replace an input");
  expect_refusal("report run.json --charts -", "name a folder");
}

}  // namespace
}  // namespace photofinish::test
