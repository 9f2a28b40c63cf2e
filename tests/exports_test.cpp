// Exports replace nothing of value, and give away nothing of the user's.
#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

#include "app/cli/shareable.hpp"
#include "app/images/image.hpp"
#include "app/record/json.hpp"
#include "app/support/paths.hpp"
#include "tests/helpers/program.hpp"
#include "tests/helpers/records.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Exported : public Program {
 protected:
  const std::string one_call = " --size 9 --variants opencv --iterations 1 --cache warm";
};

TEST_F(Exported, FilesNeverReplaceAStagesTaps) {
  write("k.csv", "1\n");
  expect_refusal("run pipeline --stages 'blur, convolve: k.csv' --csv k.csv", "would replace an input");
  expect_refusal("run pipeline --param stages=convolve:k.csv --json ./k.csv", "would replace an input");
  EXPECT_EQ(read("k.csv"), "1\n");
}

TEST_F(Exported, FilesOfAnInterruptedRunGoBesideThoseThatAreThere) {
  write("run.json", "whole");
  write("run.partial.json", "longer");
  write("run.html", "whole");
  const Outcome outcome = shell(
      "photofinish --size 64 --variants cpu-serial --max-time 0.5 --json run.json --html run.html --csv "
      "run.csv >log & "
      "until grep -qs iterations log || ! kill -0 $!; do sleep 0.02; done; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(read("run.json") + read("run.html") + read("run.partial.json"), "wholewholelonger");
  EXPECT_THAT(outcome.err, HasSubstr("saved as 'run.partial-2.json'"));
  EXPECT_THAT(read("run.partial.html"), HasSubstr("ended early"));
  EXPECT_THAT(read("run.csv"), HasSubstr("cpu-serial"));
  ASSERT_EQ(run("report run.partial-2.json --html run.html").status, 0);
  EXPECT_THAT(read("run.html"), HasSubstr("ended early"));
}

TEST_F(Exported, FilesShowTheUsersImageOnlyWhenAsked) {
  cv::imwrite(folder() / "me.png", draw_scene({20, 10, 3}, 1));
  EXPECT_TRUE(record("run blur" + one_call)["cases"][0].contains("thumbnails"));
  EXPECT_FALSE(record("run blur --image me.png --html a.html" + one_call)["cases"][0].contains("thumbnails"));
  ASSERT_EQ(run("run blur --image me.png --thumbnails --json b.json --html b.html" + one_call).status, 0);
  ASSERT_EQ(
      shell("photofinish report b.json --html c.html && photofinish report b.json --thumbnails --html d.html")
          .status,
      0);
  for (const char* page : {"a.html", "c.html"}) EXPECT_THAT(read(page), Not(HasSubstr("<img"))) << page;
  for (const char* page : {"b.html", "d.html"}) EXPECT_THAT(read(page), HasSubstr("<img")) << page;
}

TEST_F(Exported, FilesNameNoFolder) {
  write("secret one/k.txt", "1\n");
  write("secret two/k.txt", "1\n");
  for (const char* which : {"one", "two"}) {
    const std::string job = fmt::format(
        R"(run pipeline --stages "convolve:$PWD/secret {0}/k.txt" --json "$PWD/{0}.json")", which);
    ASSERT_EQ(run(job + " --html a.html --csv a.csv --markdown a.md --charts charts" + one_call).status, 0);
  }
  ASSERT_EQ(run(R"(compare "$PWD/one.json" "$PWD/two.json" --csv b.csv --html b.html)").status, 0);
  EXPECT_EQ(shell("grep -rlE 'secret|photofinish test' one.json a.* b.* charts").out, "");
  EXPECT_EQ(nlohmann::json::parse(read("one.json"))["cases"][0]["params"]["stages"], "convolve:k.txt");
}

TEST_F(Exported, MessagesLoseTheirFoldersAndNothingElse) {
  write("Jane Doe/k.cu", "");
  const std::string file = folder() / "Jane Doe/k.cu";
  EXPECT_EQ(without_folders(file + "(3): error: in '" + file + "'"), "k.cu(3): error: in 'k.cu'");
  EXPECT_EQ(without_folders(std::filesystem::relative(file).string() + ":3: error"), "k.cu:3: error");
  EXPECT_EQ(without_folders("-I/gone/by/now --sysroot=/not/here/ at /no/such/a.h:7"),
            "-Inow --sysroot=here/ at a.h:7");
  const std::string prose = "2/3 of 5 GB/s, a / b, and/or user-alice/add // see https://example.org/a/b /";
  EXPECT_EQ(without_folders(prose), prose);
}

TEST_F(Exported, KernelsKeepTheFoldersThatTellThemApart) {
  CaseResult result = cpu_and_gpu(9, 1, 1, 1);
  result.variants.clear();
  for (const auto& [name, path] : {std::pair("user-k", "/home/me/old/src/k.cu"),
                                   {"user-k-2", "/home/me/new/src/k.cu"},
                                   {"user-own", "/home/me/own.cu"},
                                   {"user-carol/a", "/home/me/class/carol/a.cu"}}) {
    result.variants.push_back(
        {.name = name, .reason = "/home/me/a.h(1): error", .kernel = KernelInfo{.path = path}});
  }
  result.notes = {{"read /home/me/weights.bin"}};
  const Record shared = shareable({.cases = {result}}, false);
  std::vector<std::string> paths;
  for (const VariantResult& variant : shared.cases[0].variants)
    paths.push_back(variant.kernel.value().path.value());
  EXPECT_THAT(paths, testing::ElementsAre("old/src/k.cu", "new/src/k.cu", "own.cu", "carol/a.cu"));
  EXPECT_THAT(to_json(shared), Not(HasSubstr("home")));
}

TEST_F(Exported, NothingIsLeftOfAReportThatIsInterrupted) {
  // It waits for the rest of a file that never ends.
  for (const std::string command : {"report pipe", "compare pipe pipe"}) {
    const Outcome outcome = shell("rm -f pipe; mkfifo pipe; photofinish " + command +
                                  " --html a.html & exec 3>pipe; kill -INT $!; wait $!");
    EXPECT_EQ(outcome.status, 130);
    EXPECT_FALSE(std::filesystem::exists(folder() / "a.html"));
  }
}

}  // namespace
}  // namespace photofinish::test
