// What `check` concludes from made-up traces.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/check/account.hpp"
#include "app/check/analysis.hpp"
#include "app/record/json.hpp"
#include "app/report/formats/formats.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"

namespace photofinish::test {
namespace {

using check::Role;
using check::Time;
using testing::HasSubstr;

constexpr Time microsecond = 1000;
constexpr Time kernel_ns = 2000 * microsecond;

/// Plays a program on a GPU with two streams. Its statements are separated by semicolons, and each is a line
/// of its source. A statement with now() in it reads the clock.
class Player {
 public:
  ProgramCheck play(const std::string& program, int repeats) {
    const std::vector<std::string>& lines = trace_.sources["my.cu"] = split(program, ";");
    for (int line = 1; line <= std::ssize(lines); ++line) {
      trace_.sites.push_back({has(lines[line - 1], "record") ? "CUDA events" : "std::chrono",
                              {{"main", "my.cu", line, fmt::format("my.cu:{}", line)}}});
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
      for (std::uint32_t site = 0; site < lines.size(); ++site) step(lines[site], site, repeat == 0);
    }
    return check::analyse({{"./my"}, 0, 0, now_, {trace_}});
  }

 private:
  static bool has(const std::string& line, const char* word) { return line.find(word) != std::string::npos; }

  void call(Role role, Time until, std::uint16_t status = 0) {
    trace_.calls.push_back({{now_, std::max(now_ + 5 * microsecond, until)}, 0, 1, status, role});
    now_ = trace_.calls.back().span.end + microsecond;
  }

  void queue(check::WorkKind kind, Time length, std::uint32_t stream) {
    const Time start = std::max(now_ + 8 * microsecond, free_.at(stream));
    free_.at(stream) = start + length;
    trace_.work.push_back(
        {{start, start + length}, now_, 4'000'000, 1, 1, stream, kind, kind != check::WorkKind::kernel});
  }

  void use_gpu(const std::string& line, std::uint32_t site) {
    const std::uint32_t stream = has(line, "side") ? 1 : 0;
    if (has(line, "launch")) {
      queue(check::WorkKind::kernel, has(line, "tiny") ? 2 * microsecond : kernel_ns, stream);
      call(Role::launch, 0);
    } else if (has(line, "load")) {
      queue(has(line, "upload") ? check::WorkKind::upload : check::WorkKind::download, 400 * microsecond, 0);
      call(Role::copy, free_[0] + (has(line, "upload") ? -100 : 1) * microsecond);
    } else if (has(line, "sync")) {
      call(Role::wait, has(line, "default") ? free_[0] : std::max(free_[0], free_[1]));
    } else if (has(line, "record")) {
      marks_.emplace_back(check::Mark{now_++, site, 1, stream}, std::max(now_, free_.at(stream)));
    } else if (has(line, "elapsed")) {
      const auto& [stop, reached] = marks_.back();
      const auto& [start, began] = marks_.at(marks_.size() - 2);
      trace_.elapsed.push_back(
          {start, stop, reached <= now_ ? std::optional(reached - began) : std::nullopt});
    } else if (has(line, "refused")) {
      trace_.failed_launches.push_back({now_, site, 1, 1, "k", 1, 2048});
      call(Role::launch, 0, 1);
    }
  }

  void step(const std::string& line, std::uint32_t site, bool first) {
    if (has(line, "now()")) {
      trace_.readings.push_back(
          {{now_, now_}, has(line, "cpu") ? now_ - slept_ : now_, site, 1, has(line, "cpu")});
      now_ += microsecond;
    } else if (line == "init") {
      if (first) trace_.startup.push_back({now_, now_ += 100 * kernel_ns});
    } else if (line == "sleep") {
      now_ += 30 * kernel_ns;
      slept_ += 30 * kernel_ns;
    } else if (line == "last_error" || line == "fault") {
      call(line == "fault" ? Role::wait : Role::last_error, 0, line == "fault" ? 700 : 1);
    } else {
      use_gpu(line, site);
    }
  }

  check::Trace trace_{.names = {"cudaSomething", "k<a & b>"}};
  Time now_ = microsecond;
  Time slept_ = 0;
  std::array<Time, 2> free_{};
  std::vector<std::pair<check::Mark, Time>> marks_;
};

std::string errors_in(const std::string& program, int repeats = 1) {
  std::string found;
  for (const CheckFinding& finding : Player().play(program, repeats).findings)
    found += finding.level == Level::error ? finding.pitfall : "";
  return found;
}

TEST(CheckAnalysis, FindsEachMistake) {
  for (const auto& [program, pitfall] : {
           std::pair("a = now(); launch; now() - a", "no-sync"),
           {"a = now(); launch; sync; launch; now() - a", "no-sync"},
           {"record; launch; record; elapsed", "no-sync"},
           {"a = now(); sync; launch; now() - a", "sync-before-launch"},
           {"record; launch side; record; sync; elapsed", "wrong-stream"},
           {"a = now(); launch side; sync default; now() - a", "wrong-stream"},
           {"a = now(); init; launch; sync; now() - a", "cold-start"},
           {"launch; a = now(); download; now() - a", "memcpy-as-sync"},
           {"launch; a = now(); launch; sync; now() - a", "memcpy-as-sync"},
           {"a = now(); launch; b = now(); download; c = now(); f(b - a, c - b)", "no-syncmemcpy-as-sync"},
           {"a = cpu_now(); launch; sleep; sync; cpu_now() - a", "cpu-clock"},
           {"refused; launch; sync", "failed-launch"},
           {"launch; fault", "failed-launch"},
       })
    EXPECT_EQ(errors_in(program), pitfall) << program;
  EXPECT_EQ(errors_in("a = now(); launch; now() - a", 50), "no-sync");
}

TEST(CheckAnalysis, ARightProgramGetsNoError) {
  for (const char* program : {
           "a = now(); launch; sync; now() - a",
           "record side; launch side; record side; sync; elapsed",
           "a = now(); now() - a; init; launch; a = now(); now() - a; sync",
           "a = now(); upload; now() - a",
           "a = now(); init; upload; launch; download; now() - a",
           "total = now(); init; launch; sync; now() - total",
           "a = now(); init; launch; sync; now() - a; b = now(); launch; sync; now() - b",
           "a = now(); launch; b = now(); sync; c = now(); f(b - a, c - a)",
           "a = now(); record; launch; record; now() - a; sync; elapsed",
           "launch; a = now(); sync; now() - a",
           "t = now(); launch; f(now() - t); launch; f(now() - t); launch; f(now() - t)",
           "a = cpu_now(); launch; sync; cpu_now() - a",
           "a = cpu_now(); b = now(); launch; sleep; sync; now() - b; cpu_now() - a",
           "refused; last_error; launch; sync",
       })
    EXPECT_EQ(errors_in(program), "") << program;
  EXPECT_EQ(errors_in("a = now(); init; launch; sync; now() - a", 2), "");
  EXPECT_EQ(errors_in("a = now(); download; launch; now() - a", 10), "");
}

TEST(CheckAnalysis, NotesWhatIsTrueButMayMislead) {
  for (const auto& [program, pitfall] :
       {std::pair("a = now(); launch tiny; sync; now() - a", "launch-overhead"),
        {"a = now(); upload; now() - a", "pageable-memory"},
        {"upload; a = now(); launch tiny; sleep; now() - a", "ignored-transfers"}}) {
    const ProgramCheck found = Player().play(program, 1);
    ASSERT_EQ(found.findings.size(), 1U) << program;
    EXPECT_EQ(found.findings[0].pitfall, pitfall);
    EXPECT_EQ(found.findings[0].level, Level::note);
  }
}

TEST(CheckAnalysis, AReadingIsSplitIntoItsParts) {
  const ProgramCheck found = Player().play("launch; a = now(); download; launch; sync; now() - a", 3);
  const TimedInterval& interval = found.intervals.at(0);
  EXPECT_EQ(interval.count, 3U);
  EXPECT_EQ(interval.gpu_ns, kernel_ns + 400 * microsecond);
  EXPECT_EQ(interval.parts_ns[Part::kernels], kernel_ns);
  EXPECT_NEAR(interval.parts_ns[Part::waiting], kernel_ns, 10 * microsecond);
  EXPECT_NEAR(interval.parts_ns[Part::copies], 400 * microsecond, 10 * microsecond);
  EXPECT_EQ(found.run_ns - found.gpu_idle_ns, 3 * (2 * kernel_ns + 400 * microsecond));
}

TEST(CheckAnalysis, TheTimelineAgreesWithTheAccount) {
  check::Account account;
  account.add(Part::allocation, {0, 30'000});  // The first cudaMalloc, in which CUDA starts.
  account.add(Part::startup, {0, 20'000});
  account.add(check::Work{.span = {40'000, 80'000}});
  account.add(check::Work{.span = {45'000, 50'000}, .kind = check::WorkKind::upload});
  account.add(check::Call{.span = {60'000, 90'000}, .role = Role::copy});  // It waits for the kernel.
  std::map<Part, std::vector<Stretch>> drawn;
  for (const Track& track : account.timeline_of({0, 100'000})) drawn[track.part] = track.stretches_ns;
  EXPECT_EQ(drawn[Part::allocation], (std::vector<Stretch>{{20'000, 30'000}}));
  EXPECT_EQ(drawn[Part::copies], (std::vector<Stretch>{{45'000, 50'000}, {80'000, 90'000}}));
  const PartTimes parts = account.parts_of({0, 100'000});
  EXPECT_EQ(parts[Part::allocation], 10'000);
  EXPECT_EQ(parts[Part::copies], 10'000);
  EXPECT_EQ(parts[Part::host], 20'000);
}

TEST(CheckAnalysis, IsSavedAndRedrawn) {
  const std::string saved =
      to_json({.complete = true, .check = Player().play("a = now(); launch; now() - a", 1)});
  const Record record = from_json(saved);
  EXPECT_EQ(to_json(record), saved);
  const std::string text = to_terminal(terminal_view(record), false);
  for (const char* words : {"my.cu:1-3 read 7.00 µs. The GPU work launched there took 2.00 ms",
                            "Call cudaDeviceSynchronize() before line 3.", "photofinish pitfalls no-sync"})
    EXPECT_THAT(text, HasSubstr(words));
  const std::string page = to_html(page_title(record), page_view(record));
  EXPECT_THAT(page, HasSubstr("k&#60;a &#38; b&#62;"));
  EXPECT_THAT(page, HasSubstr("time since the program started"));
}

TEST(CheckAnalysis, WithNoTimerItDoesNotSayThatAllIsWell) {
  const std::string text =
      to_terminal(terminal_view({.complete = true, .check = Player().play("launch; sync", 1)}), false);
  EXPECT_THAT(text, HasSubstr("No timer was seen"));
  EXPECT_THAT(text, testing::Not(HasSubstr("No error")));
}

}  // namespace
}  // namespace photofinish::test
