#include "app/check/evidence.hpp"

#include <ranges>

#include "app/check/account.hpp"
#include "app/check/spans.hpp"

namespace photofinish::check {
namespace {

/// A pageable cudaMemcpy() returns once the driver has staged the upload, which is not the program's fault.
bool must_be_waited_for(const Work& work) { return work.kind != WorkKind::upload || !work.pageable; }

/// An event is reached when its stream's earlier work is done, and no sooner than it is recorded.
Span window_of_events(const Evidence& evidence) {
  const Repeat& repeat = *evidence.repeat;
  const Time reading = repeat.reading_ns.value_or(repeat.span.length());
  Time end = repeat.span.end;
  for (const Work& work : evidence.launched) {
    if (work.stream == repeat.stream || reading >= evidence.gpu_ns) end = std::max(end, work.span.end);
  }
  return {end - reading, end};
}

}  // namespace

ThreadActivity::ThreadActivity(const Trace& trace, std::uint32_t thread,
                               const std::set<std::uint32_t>& timing_threads)
    : trace_(trace), finished_by_(1) {
  const auto counts = [&](const auto& each) {
    return each.thread == thread || !timing_threads.contains(each.thread);
  };
  std::ranges::copy_if(trace.work, std::back_inserter(work_),
                       [&](const Work& work) { return counts(work) && !work.tunes; });
  std::ranges::copy_if(trace.calls, std::back_inserter(calls_), counts);
  for (const Work& work : work_)
    finished_by_.push_back(std::max(finished_by_.back(), must_be_waited_for(work) ? work.span.end : 0));
  for (const Work& work : work_) {
    if (work.thread == thread) own_streams_.insert(work.stream);
  }
  for (const Call& call : calls_)
    active_.try_emplace(call.thread, call.span).first->second.end = call.span.end;
}

/// Another thread may work independently, which is not this timer's fault.
bool ThreadActivity::has_caused(const Work& work, const Evidence& evidence) const {
  const Repeat& repeat = *evidence.repeat;
  if (work.thread == repeat.thread) return true;
  // That thread lived within the interval.
  const auto other = active_.find(work.thread);
  if (other != active_.end() && other->second.start > repeat.span.start &&
      other->second.end < repeat.span.end)
    return true;
  // A library's worker thread in the script's stream, as in PyTorch's backward().
  if (!trace_.script_threads.empty())
    return !trace_.script_threads.contains(work.thread) && own_streams_.contains(work.stream);
  // The work continues a stream where the timing thread launched, and has not waited since.
  const auto calls = evidence.calls | std::views::reverse;
  const auto launched = evidence.launched | std::views::reverse;
  const auto last_call = std::ranges::find(calls, repeat.thread, &Call::thread);
  const auto last_work = std::ranges::find(launched, repeat.thread, &Work::thread);
  return last_call != calls.end() && last_call->role == Role::launch && last_work != launched.end() &&
         last_work->stream == work.stream;
}

Evidence ThreadActivity::during(const Repeat& repeat) const {
  Evidence evidence{&repeat, repeat.span, within(work_, repeat.span, &Work::launched_at),
                    within(calls_, repeat.span, start_of)};
  evidence.gpu_ns = busy_time(evidence.launched);
  Account account;
  for (const Work& work : evidence.launched) {
    account.add(work);
    if (work.kind == WorkKind::kernel) {
      evidence.kernel_ns += work.span.length();
      ++evidence.kernels;
    }
    if (must_be_waited_for(work) &&
        (evidence.last_to_end == nullptr || work.span.end > evidence.last_to_end->span.end))
      evidence.last_to_end = &work;
  }
  evidence.caused_last = evidence.last_to_end != nullptr && has_caused(*evidence.last_to_end, evidence);
  const Time earlier_end = finished_by_[evidence.launched.data() - work_.data()];
  if (repeat.stream) {
    evidence.window = window_of_events(evidence);
  } else {
    evidence.backlog_before = std::max<Time>(0, earlier_end - repeat.span.start);
    if (evidence.last_to_end != nullptr)
      evidence.backlog_after = std::max<Time>(0, evidence.last_to_end->span.end - repeat.span.end);
    account.add(Part::watching, {repeat.span.start, repeat.span.start + repeat.recorder_ns});
  }

  for (Call call : evidence.calls) {
    // A call that returned only after the earlier work had ended was waiting for it.
    if (!repeat.stream && call.span.start < earlier_end &&
        earlier_end <= call.span.end + timestamp_error_ns) {
      account.add(Part::waiting, {call.span.start, std::min(earlier_end, call.span.end)});
      evidence.waited_ns += std::min(earlier_end, call.span.end) - call.span.start;
      call.span.start = std::min(earlier_end, call.span.end);
    }
    // Its own work may also queue behind another thread's, or another program's.
    if (const Time begins = evidence.launched.empty() ? 0 : evidence.launched.front().span.start;
        call.role == Role::wait && begins > call.span.start + timestamp_error_ns)
      account.add(Part::waiting, {call.span.start, std::min(begins, call.span.end)});
    account.add(call);
  }
  for (const Span span : touching(trace_.startup, evidence.window)) account.add(Part::startup, span);
  for (const Span span : touching(trace_.watching, evidence.window)) account.add(Part::watching, span);
  evidence.parts = account.parts_of(evidence.window);
  return evidence;
}

}  // namespace photofinish::check
