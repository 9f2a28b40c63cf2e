#include "app/report/views/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/record/names.hpp"
#include "app/report/views/cells.hpp"
#include "app/support/grouped.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// A loss is turned round, so that it reads "5 times slower" and not "0.2 times as fast".
Estimate as_factor(const SpeedRatio& ratio) {
  return ratio.difference == Difference::slower ? divide(1, ratio) : Estimate{ratio.median, ratio.ci95};
}

/// What follows the subject. `rival` is empty if the sentence before has named it.
std::string predicate(const std::vector<const Contest*>& alike, const std::string& rival) {
  const Difference difference = alike.front()->ratio.difference;
  const auto before_rival = [&](const char* word) {
    return rival.empty() ? "" : fmt::format(" {} {}", word, rival);
  };
  if (difference == Difference::tie) return "ties" + before_rival("with");
  if (difference == Difference::undecided) return "is not clearly faster or slower" + before_rival("than");
  std::vector<double> factors;
  factors.reserve(alike.size());
  for (const Contest* each : alike) factors.push_back(as_factor(each->ratio).median);
  const std::string least = format_number(std::ranges::min(factors));
  const std::string most = format_number(std::ranges::max(factors));
  return fmt::format("is {} times {}{}", least == most ? most : least + " to " + most, word_for(difference),
                     before_rival("than"));
}

/// Its interval, where that tells something.
std::string bracket_for(const SpeedRatio& ratio) {
  if (ratio.doubt == Doubt::cpu_speed)
    return fmt::format(" ({}, but the CPU's speed moves by more)", format_ratio(ratio.median));
  const std::array<double, 2> ends = as_factor(ratio).ci95;
  if (ratio.few_rounds() || format_number(ends[0]) == format_number(ends[1])) return "";
  return fmt::format(" ({})", format_interval(ends));
}

}  // namespace

Document verdicts_on(const std::vector<Contest>& contests, const CaseNames& names) {
  static constexpr Names<4> labels{"Wins", "Loses", "Ties", "Unsure"};
  Grouped<const Contest*> groups;
  for (const Contest& each : contests)
    groups.add(fmt::format("{}\n{}\n{}", each.subject, each.rival, word_for(each.ratio.difference)), &each);
  const bool one_case = names.all().size() == 1;
  Document document;
  std::string last_rival;
  for (const auto& [key, alike] : groups) {
    const Contest& first = *alike.front();
    const bool named = std::exchange(last_rival, first.rival) == first.rival;
    Cases cases;
    for (const Contest* each : alike) cases.push_back(each->result);
    std::string text = first.subject + " " + predicate(alike, named ? "" : first.rival);
    if (!one_case || document.empty()) text += " " + names.where(cases);
    if (one_case) text += bracket_for(first.ratio);
    document.emplace_back(
        Paragraph{text + ".", tone_of(first.ratio),
                  std::string(labels.at(static_cast<std::size_t>(first.ratio.difference)))});
  }
  return document;
}

std::string speed_phrase(const SpeedRatio& ratio) {
  if (ratio.difference == Difference::tie) return "as fast";
  if (ratio.undecided()) return "not clearly faster or slower";
  return fmt::format("{} times {}", format_number(as_factor(ratio).median), word_for(ratio.difference));
}

std::string route_phrase(std::optional<HostMemory> transfers, const CaseResult& result) {
  const bool decodes = std::ranges::any_of(
      result.variants, [](const VariantResult& each) { return each.timing && each.timing->decode_ns; });
  if (!transfers) return decodes ? "with the result left on the card" : "with the data on the card";
  if (decodes)
    return transfers == HostMemory::pageable ? "into a cv::Mat"
                                             : fmt::format("into {} memory", name_of(*transfers));
  if (transfers != HostMemory::pageable) return fmt::format("from {} memory", name_of(*transfers));
  return result.params.values.contains("channels") ? "from a cv::Mat" : "from a std::vector";
}

}  // namespace photofinish
