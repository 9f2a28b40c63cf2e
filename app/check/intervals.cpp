#include "app/check/intervals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/check/account.hpp"
#include "app/check/excerpt.hpp"
#include "app/check/fixes.hpp"
#include "app/check/intent.hpp"
#include "app/check/rules.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish::check {
namespace {

constexpr std::size_t most_intervals = 1000;
constexpr std::size_t most_close_ups = 20;

struct EndFrames {
  const Frame* start;
  const Frame* stop;
  std::string callers;  ///< Common callers, a line each.
};

/// Where the two call stacks diverge. So a helper that reads the clock is named by its callers' lines.
EndFrames ends_of(const Trace& trace, const Repeat& repeat) {
  const std::vector<Frame>& starts = trace.sites[repeat.start_site].frames;
  const std::vector<Frame>& stops = trace.sites[repeat.stop_site].frames;
  if (repeat.start_site == repeat.stop_site) return {&starts.front(), &stops.front()};
  auto start = starts.rbegin();
  auto stop = stops.rbegin();
  std::string callers;
  for (; start + 1 != starts.rend() && stop + 1 != stops.rend() && start->place == stop->place;
       ++start, ++stop)
    callers.insert(0, start->place + "\n");
  return {&*start, &*stop, callers};
}

struct JudgedRepeat {
  const Repeat* repeat;
  std::array<Strength, rule_count> strengths{};
};

/// The repeats of one pair of lines, for one caller.
struct Group {
  EndFrames ends;
  std::string timer;
  std::vector<JudgedRepeat> repeats;
  std::optional<double> cold_share;  ///< Start-up's share of the summed readings, if it is most.

  /// The median by reading, where `holds`.
  [[nodiscard]] const Repeat& median(const auto& holds) const {
    std::vector<const Repeat*> chosen;
    for (const JudgedRepeat& each : repeats) {
      if (holds(each)) chosen.push_back(each.repeat);
    }
    const auto middle = chosen.begin() + (std::ssize(chosen) - 1) / 2;
    std::ranges::nth_element(chosen, middle, {}, &Repeat::reading_ns);
    return **middle;
  }
};

class Intervals {
 public:
  Intervals(ProgramCheck& check, const Trace& trace, const std::vector<Repeat>& repeats)
      : check_(check), trace_(trace), intent_(trace) {
    std::set<std::uint32_t> threads;
    for (const Repeat& repeat : repeats) threads.insert(repeat.thread);
    for (const std::uint32_t thread : threads) activities_.try_emplace(thread, trace, thread, threads);
    for (const Repeat& repeat : repeats) {
      const Evidence seen = evidence_of(repeat);
      JudgedRepeat& judged = group_of(repeat).repeats.emplace_back(JudgedRepeat{&repeat});
      std::ranges::transform(rules(), judged.strengths.begin(),
                             [&](const Rule& rule) { return rule.holds(seen); });
      intent_.learn(seen, std::ranges::count(judged.strengths, Strength::error) == 0);
    }
    for (Group& group : groups_) judge_sum(group);
  }

  void add_all() {
    for (const Group& group : groups_) {
      if (check_.intervals.size() < most_intervals) check_.intervals.push_back(interval_of(group));
      for (std::size_t rule = 0; rule < rule_count; ++rule) add_finding(group, rule);
    }
  }

 private:
  [[nodiscard]] Evidence evidence_of(const Repeat& repeat) const {
    return activities_.at(repeat.thread).during(repeat);
  }

  /// If later repeats redo the first one's work, its excess over them is one-time cost.
  void judge_sum(Group& group) const {
    JudgedRepeat& first = group.repeats.front();
    if (group.repeats.size() < 2 || first.repeat->use != Use::summed) return;
    const Evidence seen = evidence_of(*first.repeat);
    if (seen.kernels == 0 || seen.parts[Part::startup] < timestamp_error_ns) return;
    const auto reading_of = [](const Repeat& repeat) {
      return static_cast<double>(repeat.reading_ns.value_or(0));
    };
    double sum_ns = 0;
    for (const JudgedRepeat& each : group.repeats) sum_ns += reading_of(*each.repeat);
    const double excess_ns =
        reading_of(*first.repeat) - reading_of(group.median([](const JudgedRepeat&) { return true; }));
    const double cold_ns =
        (intent_.is_timed_warm(seen) ? excess_ns - seen.parts[Part::watching] : seen.parts[Part::startup]);
    if (cold_ns < std::max(1e6, sum_ns / 2)) return;
    group.cold_share = cold_ns / sum_ns;
    first.strengths.at(cold_start_rule) = Strength::error;
  }

  /// A compiler may unroll a loop, and its repeats then have several sites on the same lines.
  Group& group_of(const Repeat& repeat) {
    const auto [known, is_new] = by_sites_.try_emplace({repeat.start_site, repeat.stop_site});
    if (is_new) {
      const EndFrames ends = ends_of(trace_, repeat);
      const std::string& timer = trace_.sites[repeat.stop_site].timer;
      known->second =
          by_lines_.try_emplace({timer, ends.start->place, ends.stop->place, ends.callers}, groups_.size())
              .first->second;
      if (known->second == groups_.size()) groups_.push_back({ends, timer});
    }
    return groups_[known->second];
  }

  [[nodiscard]] std::optional<std::string> caller_of(const Group& group) const {
    const auto alike = std::ranges::count_if(groups_, [&](const Group& other) {
      return other.ends.start->place == group.ends.start->place &&
             other.ends.stop->place == group.ends.stop->place;
    });
    const std::string& callers = group.ends.callers;
    return alike > 1 && !callers.empty() ? std::optional(callers.substr(0, callers.find('\n')))
                                         : std::nullopt;
  }

  [[nodiscard]] TimedInterval interval_of(const Group& group) const {
    const Repeat& typical = group.median([](const JudgedRepeat&) { return true; });
    const Evidence seen = evidence_of(typical);
    const auto reading_ns = static_cast<double>(typical.reading_ns.value_or(0));
    KernelTimes kernels;
    kernels.add(trace_, seen.launched);
    TimedInterval interval{group.ends.start->place,  group.ends.stop->place,
                           caller_of(group),         group.timer,
                           group.repeats.size(),     reading_ns,
                           {reading_ns, reading_ns}, static_cast<double>(seen.gpu_ns),
                           typical.guessed,          seen.parts,
                           kernels.longest(),        {},
                           kernels.by_library()};
    std::vector<Span> spans;
    for (const JudgedRepeat& each : group.repeats) {
      spans.push_back(each.repeat->span);
      const auto ns = static_cast<double>(each.repeat->reading_ns.value_or(0));
      interval.reading_range_ns = {std::min(interval.reading_range_ns[0], ns),
                                   std::max(interval.reading_range_ns[1], ns)};
    }
    interval.repeats_ns = stretches_of(std::move(spans), {0, static_cast<Time>(check_.run_ns)});
    return interval;
  }

  [[nodiscard]] CloseUp close_up_of(const Evidence& seen) const {
    Span window{seen.window.start,
                std::max(seen.window.end, seen.last_to_end != nullptr ? seen.last_to_end->span.end : 0)};
    window = {window.start - window.length() / 8, window.end + window.length() / 20};
    Account account;
    for (const Work& work : trace_.work) {
      if (work.span.end > window.start && work.span.start < window.end) account.add(work);
    }
    for (const Span span : trace_.startup) account.add(Part::startup, span);
    return {{static_cast<double>(seen.window.start), static_cast<double>(seen.window.end)},
            account.timeline_of(window)};
  }

  void add_finding(const Group& group, std::size_t rule) {
    const auto& [pitfall, holds, proof] = rules().at(rule);
    const auto count = [&](Strength strength) {
      return std::ranges::count(group.repeats, strength,
                                [&](const JudgedRepeat& each) { return each.strengths.at(rule); });
    };
    const auto errors = count(Strength::error);
    const auto shown = errors + count(Strength::note);
    const auto all = std::ssize(group.repeats);
    // A few odd repeats may be a warm-up that the program leaves out, or a pipeline that fills.
    const bool usual = 2 * shown > all || (2 * shown == all && all > 2);
    if (errors == 0 && !usual) return;

    const Strength strongest = errors > 0 ? Strength::error : Strength::note;
    const Repeat& repeat =
        group.median([&](const JudgedRepeat& each) { return each.strengths.at(rule) == strongest; });
    const Evidence seen = evidence_of(repeat);
    const auto& [start, stop, callers] = group.ends;
    Excuse excuse = errors > 0 ? intent_.excuse_for(pitfall, seen) : Excuse::none;
    // One cold repeat is enough, if the program shows it by itself or lets it swamp a sum.
    const bool is_cold = rule == cold_start_rule;
    const bool swamps = is_cold && group.cold_share;
    if (swamps && excuse == Excuse::timed_warm_too) excuse = Excuse::none;
    const bool counts = usual || swamps || (is_cold && repeat.use == Use::each);
    CheckFinding finding{pitfall, errors > 0 && counts && excuse == Excuse::none ? Level::error : Level::note,
                         place_of(trace_, repeat), what_it_read(trace_, repeat) + " " + proof(seen),
                         fix_for(pitfall, trace_, trace_.sites[repeat.stop_site], *start, *stop)};
    if (shown < all)
      finding.message +=
          fmt::format(" That is so in {} of its {} repeats.", format_count(shown), format_count(all));
    if (swamps)
      finding.message +=
          fmt::format(" The program adds them up, and {:.0f}% of the sum is what the first one paid.",
                      100 * *group.cold_share);
    if (excuse != Excuse::none) finding.message += fmt::format(" {}", sentence_for(excuse));
    if (finding.level == Level::error) finding.source = excerpt_of(trace_, *start, *stop);
    if (finding.level == Level::error && check_.findings.size() < most_close_ups)
      finding.close_up = close_up_of(seen);
    check_.findings.push_back(std::move(finding));
  }

  ProgramCheck& check_;
  const Trace& trace_;
  Intent intent_;
  std::map<std::uint32_t, ThreadActivity> activities_;
  std::vector<Group> groups_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> by_sites_;
  std::map<std::array<std::string, 4>, std::size_t> by_lines_;
};

}  // namespace

void add_intervals(ProgramCheck& check, const Trace& trace, const std::vector<Repeat>& repeats) {
  Intervals(check, trace, repeats).add_all();
}

std::string place_of(const Trace& trace, const Repeat& repeat) {
  const EndFrames ends = ends_of(trace, repeat);
  return from_to(ends.start->place, ends.stop->place);
}

std::string what_it_read(const Trace& trace, const Repeat& repeat) {
  return fmt::format("{} read {}.", place_of(trace, repeat),
                     repeat.reading_ns ? format_time(static_cast<double>(*repeat.reading_ns)) : "nothing");
}

}  // namespace photofinish::check
