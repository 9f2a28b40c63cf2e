#include "app/check/failures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/check/excerpt.hpp"
#include "app/check/fixes.hpp"
#include "app/check/intent.hpp"
#include "app/check/intervals.hpp"
#include "app/check/spans.hpp"
#include "app/check/words.hpp"
#include "app/support/units.hpp"

namespace photofinish::check {
namespace {

// By cudaError_t, whose numbers the driver shares.
const std::map<int, const char*>& faults() {
  static const std::map<int, const char*> all{
      {700, "it read or wrote out of bounds"},    {702, "it ran past the display's time limit"},
      {710, "an assert() in it failed"},          {714, "it overran its stack"},
      {715, "it has an illegal instruction"},     {716, "it used a misaligned address"},
      {717, "it used the wrong kind of address"}, {718, "it jumped to a bad address"},
      {719, "it trapped, or used a bad address"}};
  return all;
}

std::string cause_of(const FailedLaunch& launch) {
  constexpr std::uint64_t most_block_threads = 1024;
  switch (launch.status) {
    case 1:
    case 9:
      if (launch.block_threads > most_block_threads)
        return fmt::format("its block has {} threads, and the limit is 1,024",
                           format_count(launch.block_threads));
      if (launch.blocks == 0 || launch.block_threads == 0) return "its grid or its block is empty";
      return "it asks for too much shared memory, or a side of its grid or block is too long (y and z take "
             "65,535 blocks)";
    case 2:
      return "the card has no room for its local memory";
    case 98:
    case 209:
      return "the program has no code for this card, so build it with -arch=native";
    case 222:
      return "its PTX is too new for the driver, so build it with -arch=native";
    case 701:
      return fmt::format("its {} threads need more registers than a block has",
                         format_count(launch.block_threads));
    case 720:
      return "it has more blocks than can run at once, as a cooperative launch must";
    default:
      return fmt::format("CUDA gave error {}", launch.status);
  }
}

/// The innermost repeat around `at`.
const Repeat* repeat_around(const std::vector<Repeat>& repeats, Time at) {
  const Repeat* found = nullptr;
  for (const Repeat& repeat : repeats) {
    if (repeat.span.start <= at && at < repeat.span.end) found = &repeat;
  }
  return found;
}

/// Whether the program asked for the error before its next launch.
bool was_noticed(const Trace& trace, const FailedLaunch& launch) {
  for (const Call& call : within(trace.calls, {launch.at + 1, std::numeric_limits<Time>::max()}, start_of)) {
    if (call.thread == launch.thread && (call.role == Role::last_error || call.role == Role::launch))
      return call.role == Role::last_error;
  }
  return false;
}

/// Whether the launch was run again at once, and worked.
bool was_retried(const Trace& trace, const FailedLaunch& launch, const Repeat* repeat) {
  const auto later =
      within(trace.work, {launch.at, repeat != nullptr ? repeat->span.end : std::numeric_limits<Time>::max()},
             &Work::launched_at);
  const auto next = std::ranges::find(later, launch.thread, &Work::thread);
  return next != later.end() && next->kind == WorkKind::kernel && trace.names[next->name] == launch.kernel;
}

/// A function such as cudaLaunchKernel() returns the status, and <<<...>>> drops it.
bool reads_the_status(const Trace& trace, const FailedLaunch& launch, const Repeat* repeat) {
  const Site& site = trace.sites[launch.site];
  const Statement* const statement = statement_at(trace, site, 0);
  if (statement == nullptr) return launch.by_driver || was_retried(trace, launch, repeat);
  const auto function = std::ranges::find_if(
      statement->calls, [](const std::string& name) { return has_any(name, {"cudaLaunch", "cuLaunch"}); });
  if (function == statement->calls.end()) return launch.by_driver;
  Site call = site;
  call.called = *function;
  return use_of_result(trace, call) != Use::none;
}

CheckFinding finding_at(const Trace& trace, const Repeat* repeat, std::string where, std::string message) {
  if (repeat != nullptr) message += " Around it, " + what_it_read(trace, *repeat);
  if (where.empty()) where = repeat != nullptr ? place_of(trace, *repeat) : "the program";
  return {"failed-launch", Level::error, std::move(where), std::move(message),
          fix_for("failed-launch", trace)};
}

}  // namespace

std::vector<CheckFinding> failures_in(const Trace& trace, const std::vector<Repeat>& repeats) {
  std::vector<CheckFinding> findings;
  std::set<std::pair<std::string, int>> reported;
  for (const FailedLaunch& launch : trace.failed_launches) {
    const std::vector<Frame>& frames = trace.sites[launch.site].frames;
    const std::string place = frames.empty() ? "" : frames.front().place;
    if (faults().contains(launch.status) || !reported.emplace(place + launch.kernel, launch.status).second)
      continue;
    const Repeat* repeat = repeat_around(repeats, launch.at);
    CheckFinding& finding = findings.emplace_back(finding_at(
        trace, repeat, place,
        fmt::format("{}{} never ran: {}.", launch.kernel.empty() ? "A kernel" : "The kernel " + launch.kernel,
                    place.empty() ? "" : ", launched at " + place + ",", cause_of(launch))));
    if (was_noticed(trace, launch) || reads_the_status(trace, launch, repeat)) {
      finding.level = Level::note;
      finding.message += " The program was told so.";
    } else if (is_ignored(trace, trace.sites[launch.site])) {
      finding.level = Level::note;
      finding.message += fmt::format(" {}", sentence_for(Excuse::ignored));
    } else if (!frames.empty()) {
      finding.source = excerpt_of(trace, frames.front(), frames.front());
    }
  }

  const auto fault =
      std::ranges::find_if(trace.calls, [](const Call& call) { return faults().contains(call.status); });
  if (fault != trace.calls.end()) {
    const auto launch = std::find_if(std::reverse_iterator(fault), trace.calls.rend(),
                                     [](const Call& call) { return call.role == Role::launch; });
    findings.push_back(finding_at(
        trace, repeat_around(repeats, (launch != trace.calls.rend() ? *launch : *fault).span.start), "",
        fmt::format(
            "A kernel failed before its end: {}. {}() was the first to say so, and no GPU work ran after it; "
            "compute-sanitizer finds the line.",
            faults().at(fault->status), trace.names[fault->name])));
  }
  return findings;
}

}  // namespace photofinish::check
