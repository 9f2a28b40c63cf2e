#include "app/report/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

struct Finisher {
  const VariantResult* variant;
  const Timing* timing;

  [[nodiscard]] std::string label() const { return variant->label(); }
};

/// The variants that have a time, fastest first.
std::vector<Finisher> finishers(const CaseResult& result) {
  std::vector<Finisher> order;
  for (const VariantResult& variant : result.variants) {
    if (variant.timing) order.push_back({&variant, &*variant.timing});
  }
  std::ranges::stable_sort(order, {},
                           [](const Finisher& finisher) { return finisher.timing->time_ns.median; });
  return order;
}

std::string with_interval(const Speedup& speedup) {
  return fmt::format("{} ({}–{}{})", format_ratio(speedup.median), format_number(speedup.ci95[0]),
                     format_number(speedup.ci95[1]), speedup.tie ? ", a tie" : "");
}

std::string winner_sentence(const std::vector<Finisher>& order) {
  const Finisher& winner = order.front();
  if (order.size() == 1)
    return fmt::format("{} takes {}.", winner.label(), format_time(winner.timing->time_ns.median));
  std::vector<std::string> level;
  for (const Finisher& rival : std::span(order).subspan(1)) {
    if (is_tie(paired_speedup(rival.timing->turns, winner.timing->turns))) level.push_back(rival.label());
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

std::string stream_sentence(const std::vector<Finisher>& order, const CaseResult& result) {
  const auto pinned = std::ranges::find(result.transfers, HostMemory::pinned, &TransferTimes::host_memory);
  for (const Finisher& each : order) {
    const auto& rate = each.timing->stream_frames_per_s;
    if (!rate || pinned == result.transfers.end()) continue;
    const double slower_ns = std::max(pinned->upload_ns.median, pinned->download_ns.median);
    return fmt::format(
        " With transfers, {} takes {} for one frame; overlapped, it streams {} frames a second, {:.0f}% of "
        "what "
        "the slower direction carries alone.",
        each.label(), format_time(each.timing->end_to_end_ns.median), format_number(rate->median),
        rate->median * slower_ns / 1e7);
  }
  return "";
}

std::string limit_sentence(const Finisher& subject) {
  const Ceiling& ceiling = subject.timing->ceiling;
  static constexpr Names<3> limits{"memory bandwidth", "arithmetic", "the cost of a launch"};
  return fmt::format(" The job is bound by {}, and {} reaches {:.0f}% of that ceiling.",
                     limits.at(static_cast<std::size_t>(ceiling.bound)), subject.label(),
                     100 * ceiling.fraction);
}

/// Each once, after the names of all who share it.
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

}  // namespace

std::string case_title(const CaseResult& result) {
  const Params& params = result.params;
  std::vector<std::string> parts{result.workload + " " + params.size};
  if (result.image) parts.push_back(*result.image);
  if (result.taps) parts.push_back("taps " + *result.taps);
  if (params.precision) parts.push_back(*params.precision);
  if (params.channels) parts.emplace_back(*params.channels == 1 ? "grey" : "colour");
  if (params.window) parts.push_back(fmt::format("window {}", *params.window));
  if (params.sigma.value_or(0) > 0) parts.push_back(fmt::format("sigma {:g}", params.sigma.value_or(0)));
  if (params.scale) parts.push_back(fmt::format("scale {:.4g}", *params.scale));
  if (params.cache == CacheState::warm) parts.emplace_back("warm cache");
  if (params.host_memory == HostMemory::pageable) parts.emplace_back("pageable memory");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string answer(const CaseResult& result) {
  const std::vector<Finisher> order = finishers(result);
  if (order.empty()) return "No variant was timed.";
  // The speedup worth telling is the best GPU variant's, or else that of the best that is not the baseline.
  const auto challenges = [](const Finisher& each) {
    return each.timing->speedup && each.timing->speedup->baseline != each.label();
  };
  auto subject = std::ranges::find_if(
      order, [&](const Finisher& each) { return challenges(each) && each.variant->side == Processor::gpu; });
  if (subject == order.end()) subject = std::ranges::find_if(order, challenges);

  std::string text = winner_sentence(order);
  if (subject != order.end()) {
    text += speedup_sentences(*subject, subject == order.begin(), result.params.host_memory);
  } else if (order.size() > 1) {
    text += " There is no baseline for a speedup; name one with --baseline.";
  }
  return text + limit_sentence(order.front()) + stream_sentence(order, result);
}

std::vector<std::string> footnotes(const CaseResult& result) {
  std::vector<std::string> notes = variant_notes(result);
  std::vector<std::string> startups;
  std::vector<Processor> sides_seen;
  for (const VariantResult& variant : result.variants) {
    if (!variant.timing) continue;

    const double startup_ns = variant.timing->startup_ns.value_or(0);
    if (startup_ns >= 1e6) startups.push_back(fmt::format("{} {}", variant.label(), format_time(startup_ns)));
    if (std::ranges::count(sides_seen, variant.side) > 0) continue;
    sides_seen.push_back(variant.side);
    const CacheUse& cache = variant.timing->cache;
    if (cache.state != result.params.cache) {
      notes.push_back(fmt::format("The {}'s cache was {}, not {}: the calls go through {} of buffers.",
                                  variant.side == Processor::cpu ? "CPU" : "GPU",
                                  cache.state == CacheState::mixed ? "partly warm" : name_of(cache.state),
                                  name_of(result.params.cache),
                                  format_bytes(static_cast<double>(cache.rotation_bytes))));
    }
  }
  if (!startups.empty())
    notes.push_back(fmt::format("Start-up, paid once and left out above: {}.", fmt::join(startups, ", ")));
  return notes;
}

}  // namespace photofinish
