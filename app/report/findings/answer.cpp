#include "app/report/findings/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/params.hpp"
#include "app/record/statistics.hpp"
#include "app/report/findings/standings.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string with_interval(const Speedup& speedup) {
  return fmt::format("{} ({}{})", format_ratio(speedup.median), format_interval(speedup.ci95),
                     speedup.tie ? ", a tie" : "");
}

std::string winner_sentence(const std::vector<Finisher>& order) {
  const Finisher& winner = order.front();
  if (order.size() == 1)
    return fmt::format("{} takes {}.", winner.label(), format_time(winner.timing->time_ns.median));
  std::vector<std::string> level;
  for (const Finisher& rival : std::span(order).subspan(1)) {
    if (!wins(speed_over(winner, rival))) level.push_back(rival.label());
  }
  if (level.empty()) return winner.label() + " is fastest.";
  return fmt::format("{} ties for first with {}.", winner.label(), fmt::join(level, " and "));
}

std::string speedup_sentences(const Finisher& subject, bool winner, HostMemory memory) {
  const Timing& timing = *subject.timing;
  if (!timing.speedup) return "";
  std::string text = fmt::format(" {} runs at {} the speed of {}", winner ? "It" : subject.label(),
                                 with_interval(*timing.speedup), timing.speedup->baseline);
  if (subject.variant->side == Processor::gpu && timing.end_to_end_speedup) {
    text += fmt::format("; with transfers, at {} from {} memory", with_interval(*timing.end_to_end_speedup),
                        name_of(memory));
    if (const auto& speedup = timing.other_memory_end_to_end_speedup) {
      text += fmt::format(" and {} from {}", with_interval(*speedup), name_of(other(memory)));
    }
  }
  return text + ".";
}

std::string limit_sentence(const Finisher& subject) {
  const Ceiling& ceiling = subject.timing->ceiling;
  static constexpr Names<3> limits{"memory bandwidth", "arithmetic", "the cost of a launch"};
  return fmt::format(" The job is bound by {}, and {} reaches {} of that ceiling.",
                     limits.at(static_cast<std::size_t>(ceiling.bound)), subject.label(),
                     format_share(ceiling.fraction));
}

}  // namespace

std::string short_size(const std::string& size) {
  const std::vector<std::string> sides = split(size, "x");
  return std::ranges::count(sides, sides.front()) == std::ssize(sides) ? sides.front() : size;
}

std::string case_name(const CaseResult& result) { return result.workload + " " + result.params.size; }

std::string case_title(const CaseResult& result, const std::optional<std::string>& size) {
  const Params& params = result.params;
  std::vector<std::string> parts{result.workload + " " + size.value_or(params.size)};
  if (result.image) parts.push_back(*result.image);
  if (result.taps) parts.push_back("taps " + *result.taps);
  std::ranges::copy(param_phrases(params), std::back_inserter(parts));
  if (params.cache == CacheState::warm) parts.emplace_back("warm cache");
  if (params.host_memory == HostMemory::pageable) parts.emplace_back("pageable memory");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string answer(const CaseResult& result) {
  const std::vector<Finisher> order = finishers(result);
  if (order.empty()) return "No variant was timed.";
  std::string text = winner_sentence(order);
  if (const std::optional<Finisher> subject = challenger(result)) {
    text += speedup_sentences(*subject, subject->variant == order.front().variant, result.params.host_memory);
  } else if (order.size() > 1) {
    text += " There is no baseline for a speedup; name one with --baseline.";
  }
  return text + limit_sentence(order.front());
}

std::string stream_sentence(const CaseResult& result) {
  const TransferTimes* pinned = transfers_of(result, HostMemory::pinned);
  const std::optional<Finisher> gpu = fastest_on(Processor::gpu, result);
  if (pinned == nullptr || !gpu || !gpu->timing->stream_frames_per_s) return "";
  const double rate = gpu->timing->stream_frames_per_s->median;
  const double slower_ns = std::max(pinned->upload_ns.median, pinned->download_ns.median);
  std::string text = fmt::format(
      " One frame takes {} in all. A stream reaches {} frames a second: {} of what the slower direction "
      "carries alone",
      format_time(gpu->timing->end_to_end_ns.median), format_number(rate),
      format_share(rate * slower_ns / 1e9));
  if (const auto& both_ns = pinned->both_ways_ns)
    text += fmt::format(", and {} of both at once", format_share(rate * both_ns->median / 1e9));
  return text + ".";
}

std::vector<std::string> variant_notes(const CaseResult& result) {
  std::map<std::string, std::vector<std::string>> owners;
  for (const VariantResult& variant : result.variants) {
    if (variant.timing && variant.note) owners[*variant.note].push_back(variant.label());
  }
  std::vector<std::string> notes;
  notes.reserve(owners.size());
  for (const auto& [note, labels] : owners)
    notes.push_back(fmt::format("{}: {}.", fmt::join(labels, ", "), note));
  return notes;
}

std::map<std::string, std::string> unmet_caches(const CaseResult& result) {
  std::map<std::string, std::string> unmet;
  for (const Finisher& each : finishers(result)) {
    const CacheState state = each.timing->cache.state;
    if (state == result.params.cache) continue;
    unmet[each.variant->side == Processor::cpu ? "CPU" : "GPU"] =
        fmt::format("{}, not {}", state == CacheState::mixed ? "partly warm" : name_of(state),
                    name_of(result.params.cache));
  }
  return unmet;
}

std::vector<std::string> footnotes(const CaseResult& result) {
  std::vector<std::string> notes = variant_notes(result);
  for (const auto& [side, state] : unmet_caches(result))
    notes.push_back(fmt::format("The {}'s cache was {}.", side, state));
  std::vector<std::string> startups;
  for (const Finisher& each : finishers(result)) {
    const double own_ns = each.timing->startup_ns.value_or(0);
    if (own_ns >= 10e6) startups.push_back(fmt::format("{} {}", each.label(), format_time(own_ns)));
  }
  if (!startups.empty())
    notes.push_back(fmt::format("Start-up besides the context, paid once: {}.", fmt::join(startups, ", ")));
  return notes;
}

}  // namespace photofinish
