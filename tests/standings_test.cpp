// A class's kernels, ranked.
#include "app/report/findings/standings.hpp"

#include <gmock/gmock.h>

#include "app/report/formats/csv.hpp"
#include "app/report/formats/formats.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "tests/helpers/records.hpp"

namespace photofinish::test {
namespace {

/// A time of 0 is a wrong answer.
Record class_of(const std::vector<std::pair<std::string, std::array<double, 2>>>& pupils) {
  Record record{.complete = true, .ranked = true, .machine = machine_with_card()};
  for (const int size : {0, 1}) {
    CaseResult& result = record.cases.emplace_back(cpu_and_gpu(100 + size, 1e6, 1e3, 1e4));
    for (const auto& [name, times_ns] : pupils) {
      const double time_ns = times_ns.at(size);
      VariantResult& row =
          result.variants.emplace_back(timed_variant("user-" + name, std::max(time_ns, 1.0), 1e5, 1e6));
      row.kernel =
          KernelInfo{.file = "k.cu", .entry = "k", .path = name + "/k.cu", .call = "--call 'k<<<1, 1>>>()'"};
      if (time_ns == 0)
        row = {.name = row.name,
               .side = Processor::gpu,
               .status = Status::wrong,
               .reason = "it is off",
               .kernel = row.kernel};
    }
  }
  return record;
}

TEST(Standings, PutThoseThatAreAlwaysRightFirstAndThenTheFaster) {
  const Record record =
      class_of({{"never", {0, 0}}, {"once", {1000, 0}}, {"slow", {3000, 5000}}, {"quick", {1000, 9000}}});
  const std::vector<std::string> lines = lines_of(to_csv(record));
  using testing::StartsWith;
  EXPECT_THAT(lines,
              testing::ElementsAre(
                  StartsWith("rank,variant,status,mean_time_ns,time_ns blur 100x100"),
                  StartsWith("1,user-quick,ok,"), StartsWith("2,user-slow,ok,"),
                  testing::ContainsRegex("^,user-once,wrong,.*,1000,,\"at 101x101, it is off\",once/k.cu"),
                  StartsWith(",user-never,wrong,,,,")));
  EXPECT_NEAR(standings_of(record)[0].mean_ns().value_or(0), 3000, 1e-6);
  EXPECT_THAT(to_terminal(terminal_view(record)),
              testing::ContainsRegex("2 +slow/k.cu +k +3.00 µs +5.00 µs +0.775×"));
  EXPECT_THAT(to_html("title", page_view(record)), testing::HasSubstr("k&#60;&#60;&#60;1, 1"));
}

TEST(Standings, DoNotHideTheWarningsOfTheirCases) {
  Record record = class_of({{"slow", {3000, 5000}}, {"quick", {1000, 9000}}});
  record.cases.pop_back();
  record.cases.front().warnings.push_back({"busy-gpu", "Another process is using this GPU", "Stop it."});
  EXPECT_THAT(to_terminal(terminal_view(record)), testing::HasSubstr("Another process is using this GPU"));
}

}  // namespace
}  // namespace photofinish::test
