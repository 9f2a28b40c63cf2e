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

TEST_F(Report, ShowsEveryFigureThatTheRunItselfPrinted) {
  const std::string now = report().out;
  for (const std::string& line : lines_of(saved_text("race.txt"))) {
    for (std::string word : split(line, " ")) {
      while (word.ends_with('.') || word.ends_with(',') || word.ends_with(':')) word.pop_back();
      if (word.find_first_of("0123456789") == 0) {
        EXPECT_THAT(now, HasSubstr(word)) << line;
      }
    }
  }
  json = saved_json("pitfalls.json");
  const std::vector<std::string> lines = lines_of(report().out);
  for (const std::string& line : lines_of(saved_text("pitfalls.txt"))) {
    if (line.find("±0.0%") == std::string::npos) {  // That is now rounded up.
      EXPECT_THAT(lines, testing::Contains(line));
    }
  }
}

TEST_F(Report, TellsCasesApartByTheirTaps) {
  EXPECT_THAT(
      run("run convolve --size 16 --iterations 1 --variants cpu-serial --param taps=emboss,sharpen").out,
      AllOf(HasSubstr("convolve 16, taps emboss"), HasSubstr("convolve 16, taps sharpen")));
}

TEST_F(Report, NamesNoWinnerAfterOneIterationAndRedrawsTheSame) {
  const Outcome outcome =
      run("run blur --size 16 --iterations 1 --json own.json --html own.html --csv own.csv");
  for (const std::string& text : {outcome.out, read("own.html")}) {
    EXPECT_THAT(
        text,
        AllOf(testing::ContainsRegex(
                  "undecided: there are too few rounds; use (<[^>]*>)?--iterations(</span>)? 6 or more"),
              Not(HasSubstr("±0.0%")), Not(HasSubstr(" is fastest")), Not(HasSubstr("<tr class=\"good\">"))));
  }
  EXPECT_THAT(read("own.html"), HasSubstr(R"(<span class="whole">--iterations</span>)"));
  EXPECT_EQ(run("report own.json").out, outcome.out);
  EXPECT_THAT(read("own.csv"), HasSubstr(",undecided,undecided,"));
  const nlohmann::json speedup =
      row(nlohmann::json::parse(read("own.json"))["cases"][0], "cpu-serial")["speedup"];
  EXPECT_EQ(speedup["tie"], false);
  EXPECT_EQ(speedup["undecided"], true);
}

TEST_F(Report, SummarisesWithBothKindsOfMemory) {
  EXPECT_THAT(
      report().out,
      testing::ContainsRegex("\n  2048[^\n]*51.6× +1.53× +0.196×.*cv::Mat.*Summary.*\\+pinned +\\+pageable\n"
                             " +matmul +at every size +from 256 +from 2048\n"));
}

TEST_F(Report, ShowsAConversionOfTheInputInEveryExport) {
  const std::string note = "12 bits were timed as 8";
  for (nlohmann::json& result : json["cases"]) result["notes"] = {note};
  const Outcome outcome = report("--csv r.csv --markdown r.md --html r.html --json r.json --charts charts");
  const Outcome compared = run("compare run.json r.json --csv c.csv");
  for (const std::string& text : {outcome.out, read("r.csv"), read("r.md"), read("r.html"), read("r.json"),
                                  compared.out, read("c.csv")})
    EXPECT_THAT(text, HasSubstr(note));
  EXPECT_EQ(shell("grep -l 'timed as 8' charts/* | wc -l").out, "12\n");
}

TEST_F(Report, ShowsTheBandwidthOfBothProcessors) {
  EXPECT_THAT(report("--markdown -").out,
              testing::ContainsRegex("## CPU.*bandwidth, over 50.3 MB \\| [0-9.]+ GB/s.*"
                                     "## GPU.*bandwidth, over 50.3 MB \\| [0-9.]+ TB/s[^\n]*3.35 TB/s"));
}

TEST_F(Report, GivesEachPageItsOwnTitle) {
  const auto title = [&] { return lines_of(report("--markdown -").out).at(0); };
  EXPECT_EQ(title(),
            "# matmul and blur at 32 to 2048: cpu-tuned, gpu-naive and gpu-tuned, on NVIDIA H100 80GB HBM3");
  json["cases"] = {json["cases"].back()};
  EXPECT_THAT(title(), testing::StartsWith("# blur 2048x2048, grey, window 5: "));
  json = saved_json("pitfalls.json");
  EXPECT_THAT(title(), HasSubstr("iming pitfalls"));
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

TEST_F(Report, RefusesExportsThatWouldMeetThroughALink) {
  write("run.json", json.dump());
  std::filesystem::create_symlink("later", folder() / "near");
  std::filesystem::create_symlink("near", folder() / "far");
  std::filesystem::create_symlink("loop", folder() / "loop");
  expect_refusal("report run.json --json far --csv later", "both write to");
  expect_refusal("report run.json --json later --csv near", "both write to");
  expect_refusal("report run.json --json near --charts later", "needs a folder");
  expect_refusal("report run.json --json loop", "symbolic links");
  EXPECT_EQ(report("--csv far").status, 0);
  EXPECT_THAT(read("later"), testing::StartsWith("workload,"));
  EXPECT_TRUE(std::filesystem::is_symlink(folder() / "far"));
}

TEST_F(Report, RefusesAFileInThePlaceOfAFolderBeforeTheRun) {
  for (const char* folder : {"--charts d", "--charts ./d/", "--charts d/charts", "--save-output d"})
    expect_refusal(std::string("run blur --size 16 --json d ") + folder, "needs a folder");
  EXPECT_EQ(shell("ls").out, "");
  write("d/old.svg", "");
  expect_refusal("run blur --size 16 --json d/blur-sizes.svg --charts d", "could be replaced by a chart");
}

}  // namespace
}  // namespace photofinish::test
