#include "app/check/intent.hpp"

#include "app/check/words.hpp"
#include "app/support/text.hpp"

namespace photofinish::check {

void Intent::learn(const Evidence& seen, bool sound) {
  const Span span = seen.repeat->span;
  if (seen.kernels > 0) with_kernels_[span.start] = span.end;
  if (!seen.repeat->counts_cpu_time && !seen.repeat->stream) by_wall_clock_[span.start] = span.end;
  if (seen.launched.empty() && seen.waited_ns > 0) timed_waits_.insert(span.start + seen.backlog_before);
  if (!sound || seen.launched.empty()) return;
  timed_work_.emplace(seen.launched.front().launched_at, seen.launched.size());
  for (const Work& work : seen.launched) {
    if (work.kind == WorkKind::kernel) timed_kernels_.insert(work.name);
  }
}

/// The start's line, and the stop's with those that print it. Comments describe too much else.
std::string Intent::words_near(const Frame& start, const Frame& stop) const {
  std::string words;
  for (const auto& [frame, lines] : {std::pair(&start, 1), {&stop, 3}}) {
    const auto source = trace_.sources.find(frame->file);
    if (source == trace_.sources.end()) continue;
    for (int line = std::max(frame->line, 1);
         line < frame->line + lines && line <= std::ssize(source->second); ++line) {
      const std::string& text = source->second[line - 1];
      words += text.substr(0, text.find(trace_.library.empty() ? "//" : "#")) + "\n";
    }
  }
  return lower_case(words);
}

std::string Intent::excuse_for(std::string_view pitfall, const Evidence& seen, const Frame& start,
                               const Frame& stop) const {
  const Span span = seen.repeat->span;
  const std::string words = words_near(start, stop);
  const auto any_kernel = [&](const auto& holds) {
    return std::ranges::any_of(
        seen.launched, [&](const Work& work) { return work.kind == WorkKind::kernel && holds(work); });
  };
  if (seen.repeat->guessed) return "These two readings may not belong together.";
  if (has_any(words, {"warmup", "warm-up", "warm_up", "warm up", "warming"}) ||
      any_kernel([&](const Work& work) { return has_any(lower_case(trace_.names[work.name]), {"warm"}); }))
    return "It looks like a warm-up.";

  if (pitfall == "cpu-clock") {
    const auto beside = by_wall_clock_.lower_bound(span.start - span.length() / 20);
    const bool both = beside != by_wall_clock_.end() && beside->first < span.start + span.length() / 20 &&
                      std::abs(beside->second - span.end) < span.length() / 20;
    return both ? "The program reads the wall clock there too." : "";
  }
  if (pitfall == "cold-start") {
    const auto inner = with_kernels_.upper_bound(span.start);
    if (!any_kernel([&](const Work& work) { return !timed_kernels_.contains(work.name); }))
      return "The program also times these kernels without it.";
    const bool whole = (inner != with_kernels_.end() && inner->second < span.end) ||
                       has_any(words, {"total", "overall", "whole", "end-to-end", "end to end", "end_to_end",
                                       "e2e", "includ", "startup", "start-up"});
    return whole ? "It looks like a total, which may be meant to hold that." : "";
  }
  if (pitfall == "memcpy-as-sync" || seen.last_to_end == nullptr) return "";
  if (timed_work_.contains({seen.launched.front().launched_at, seen.launched.size()}) ||
      timed_waits_.contains(seen.last_to_end->span.end))
    return "Another of the program's timers does wait for this work.";
  return has_any(words, {"overhead", "enqueu", "submit", "dispatch"})
             ? "It may be meant to time the launch alone."
             : "";
}

}  // namespace photofinish::check
