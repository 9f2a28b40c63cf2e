// Sets of time spans.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "app/check/trace.hpp"

namespace photofinish::check {

/// Sorts the spans, and joins those at most `gap` apart.
inline std::vector<Span> merged(std::vector<Span> spans, Time gap = 0) {
  if (!std::ranges::is_sorted(spans, {}, &Span::start)) std::ranges::sort(spans, {}, &Span::start);
  std::size_t kept = 0;
  for (const Span span : spans) {
    if (kept > 0 && span.start <= spans[kept - 1].end + gap) {
      spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
    } else {
      spans[kept++] = span;
    }
  }
  spans.resize(kept);
  return spans;
}

inline std::span<const Span> touching(const std::vector<Span>& merged_spans, Span window) {
  const auto first = std::ranges::upper_bound(merged_spans, window.start, {}, &Span::end);
  return {first, std::ranges::lower_bound(first, merged_spans.end(), window.end, {}, &Span::start)};
}

/// `spans` minus `cuts`. Both must be merged.
inline std::vector<Span> without(const std::vector<Span>& spans, const std::vector<Span>& cuts) {
  std::vector<Span> left;
  for (Span span : spans) {
    for (const Span cut : touching(cuts, span)) {
      if (cut.start > span.start) left.push_back({span.start, cut.start});
      span.start = cut.end;
    }
    if (span.start < span.end) left.push_back(span);
  }
  return left;
}

/// How much of `window` they cover.
inline Time covered(const std::vector<Span>& merged_spans, Span window) {
  Time total = 0;
  for (const Span span : merged_spans)
    total += std::max<Time>(0, std::min(span.end, window.end) - std::max(span.start, window.start));
  return total;
}

/// The items whose `time` lies in the span, of a list sorted by it.
template <class Item>
std::span<const Item> within(const std::vector<Item>& items, Span span, auto time) {
  const auto first = std::ranges::lower_bound(items, span.start, {}, time);
  return {first, std::ranges::lower_bound(first, items.end(), span.end, {}, time)};
}

inline Time start_of(const Call& call) { return call.span.start; }

}  // namespace photofinish::check
