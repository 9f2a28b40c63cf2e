// The compare command, on a saved run and on altered copies of it.
#include <gmock/gmock.h>

#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Compare : public Program {
 protected:
  void SetUp() override {
    set_time(1000, 0.001);
    write("old.json", json.dump());
  }

  nlohmann::json& last_variant() { return json["cases"].back()["variants"].back(); }

  void set_time(double median_ns, double margin) {
    last_variant()["time_ns"] = {{"median", median_ns},
                                 {"ci95", {median_ns * (1 - margin), median_ns * (1 + margin)}}};
  }

  [[nodiscard]] Outcome against_old(const std::string& options = "") const {
    write("new.json", json.dump());
    return run("compare old.json new.json " + options);
  }

  nlohmann::json json = saved_json("race.json");
};

TEST_F(Compare, CallsARunAgainstItselfATie) {
  const Outcome outcome = against_old("--fail-if-slower 0");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("new +NVIDIA H100[^\n]* 0 +[1-9][0-9]* +0\n"),
                                 HasSubstr("Nothing that the files record"), Not(HasSubstr("Left out"))));
}

TEST_F(Compare, FailsOnlyOnASlowdownBeyondTheLimitAndTheNoise) {
  for (const auto& [time_ns, margin, status] :
       {std::tuple(1100.0, 0.001, 1), {1040.0, 0.001, 0}, {1100.0, 0.2, 0}, {500.0, 0.001, 0}}) {
    set_time(time_ns, margin);
    EXPECT_EQ(against_old("--fail-if-slower 5").status, status) << time_ns << " " << margin;
  }
  set_time(1100, 0.001);
  EXPECT_THAT(against_old("--fail-if-slower 5").out, HasSubstr("takes 10% longer in new"));
  EXPECT_EQ(against_old().status, 0);
  set_time(1015, 0.001);  // A tie, between separate runs.
  EXPECT_EQ(against_old("--fail-if-slower 0").status, 0);
}

TEST_F(Compare, GivesTheRatioWithItsIntervalInEveryFormat) {
  set_time(500, 0.1);
  const Outcome outcome = against_old("--csv c.csv --markdown c.md --html c.html");
  for (const std::string& text : {outcome.out, read("c.md"), read("c.html")}) {
    EXPECT_THAT(text, ContainsRegex("2\\.00×[^\n]*1\\.82–2\\.22[^\n]*faster"));
  }
  EXPECT_THAT(read("c.csv"), ContainsRegex(",new.json,500,450,550,2,1\\.816[0-9]*,2\\.224[0-9]*,faster\n"));
}

TEST_F(Compare, SaysWhatItLeftOutAndWhatDiffers) {
  json["cases"][0]["params"]["cache"] = "warm";
  json["machine"]["gpu"]["name"] = "Another card";
  last_variant()["status"] = "wrong";
  EXPECT_THAT(
      against_old().out,
      AllOf(HasSubstr("fp32: not in new."), HasSubstr("warm cache: not in the reference, only in new."),
            HasSubstr("gpu-tuned wrong in new."), HasSubstr("Another card (new)")));
}

TEST_F(Compare, RefusesWhatCannotBeCompared) {
  write("pitfalls.json", saved_text("pitfalls.json"));
  expect_refusal("compare old.json", "2 to 1000");
  expect_refusal("compare old.json pitfalls.json", "no file shares");
  expect_refusal("compare old.json missing.json", "'missing.json'");
  expect_refusal("compare old.json old.json --fail-if-slower -5", "--fail-if-slower");
  expect_refusal("compare old.json old.json --csv old.json", "would replace an input");
}

}  // namespace
}  // namespace photofinish::test
