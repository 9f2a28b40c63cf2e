#include "app/explain/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "app/explain/wording.hpp"
#include "app/support/paths.hpp"
#include "app/support/text.hpp"

namespace photofinish::explain {
namespace {

std::optional<std::string> missing_from(const KernelCounts& counts) {
  switch (counts.status) {
    case CountStatus::not_patched:
      return counts.error == 0
                 ? "Its accesses were not counted, since the patches did not run."
                 : fmt::format("Its accesses were not counted: the Sanitizer API refused, with error {}.",
                               counts.error);
    case CountStatus::faulted:
      return "Its accesses were not counted, since it faulted or hung when it was patched.";
    case CountStatus::timed_out:
      return "Its accesses were not counted, since that took too long.";
    case CountStatus::ended_early:
      return "Its accesses were not counted, since its threads ended early when it was patched.";
    case CountStatus::too_many_instructions:
      return "Its accesses were not counted, since it has too many instructions that make one.";
    case CountStatus::counted:
      break;
  }
  if (counts.other_accesses) return "Bulk copies and textures, which it may use, are not counted.";
  return std::nullopt;
}

std::vector<LineCounts> lines_in(const Profile& profile) {
  std::map<std::tuple<SourcePlace, Space, AccessKind>, std::array<double, 3>> sums;
  for (const Instruction& each : profile.instructions) {
    auto& [requests, actual, ideal] = sums[{each.place, each.space, each.kind}];
    requests += each.tally.requests;
    actual += each.actual();
    ideal += each.ideal();
  }
  std::vector<LineCounts> lines;
  for (const auto& [key, sum] : sums) {
    const auto& [place, space, kind] = key;
    const auto count = [&counts = sum](std::size_t i) {
      return static_cast<std::uint64_t>(std::llround(counts.at(i)));
    };
    lines.push_back({place.line > 0 ? place.where() : shortened(profile.name, 80), space, kind, count(0),
                     count(1), count(2)});
  }
  return lines;
}

/// The lines that touch memory, and those around them.
std::vector<SourceLine> source_of(const Profile& profile, const std::vector<Cause>& causes) {
  constexpr int around = 2;
  constexpr std::size_t longest = 200;
  std::set<SourcePlace> places;
  for (const Instruction& each : profile.instructions) {
    for (int line = each.place.line - around; line <= each.place.line + around; ++line)
      places.insert({each.place.file, line});
  }
  std::vector<SourceLine> source;
  for (const SourcePlace& place : places) {
    const auto file = profile.sources.find(place.file);
    if (file == profile.sources.end() || place.line < 1 || place.line > std::ssize(file->second)) continue;
    std::string text = without_folders(file->second[place.line - 1]);
    std::ranges::replace(text, '\t', ' ');
    text.resize(std::min({text.size(), text.find('\r'), longest}));
    source.push_back(
        {place.where(), printable(text), std::ranges::count(causes, place.where(), &Cause::where) > 0});
  }
  return source;
}

}  // namespace

Explanation not_counted(const std::string& why) {
  return {.causes = std::vector<Cause>(), .lines = std::vector<LineCounts>(), .not_counted = why};
}

Explanation explanation_of(const Profile& profile) {
  const std::optional<std::string> missing = missing_from(profile.counts);
  if (profile.counts.status == CountStatus::faulted || profile.counts.status == CountStatus::not_patched)
    return not_counted(missing.value());
  std::vector<Cause> causes;
  for (const Cost& cost : costs_of(profile)) causes.push_back(describe(cost, profile));
  Explanation explanation{causes, lines_in(profile), source_of(profile, causes),
                          causes.empty() && is_done(profile)};
  if (profile.sampled_share < 1 && !profile.instructions.empty()) explanation.sampled = profile.sampled_share;
  explanation.not_counted = missing;
  return explanation;
}

}  // namespace photofinish::explain
