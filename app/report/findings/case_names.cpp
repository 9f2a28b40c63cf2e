#include "app/report/findings/case_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/report/findings/answer.hpp"
#include "app/support/text.hpp"

namespace photofinish {

CaseNames::CaseNames(std::span<const Sweep> sweeps) : sweeps_(sweeps) {
  for (const Sweep& sweep : sweeps) {
    for (const CaseResult* result : sweep) sweep_of_[all_.emplace_back(result)] = &sweep;
    const std::vector<std::string> phrases = case_phrases(*sweep.front());
    auto& shared = shared_.try_emplace(sweep.front()->workload, phrases.begin(), phrases.end()).first->second;
    std::erase_if(shared, [&](const std::string& each) { return std::ranges::count(phrases, each) == 0; });
  }
}

std::string CaseNames::differences(const Sweep& sweep) const {
  std::string text;
  for (const std::string& phrase : case_phrases(*sweep.front())) {
    if (!shared_.at(sweep.front()->workload).contains(phrase)) text += ", " + phrase;
  }
  return text;
}

std::string CaseNames::list(const Cases& some) const {
  if (sweeps_.size() == 1 && all_.size() > 1) return sizes_text(some, all_);
  constexpr std::size_t most_names = 12;
  std::vector<std::string> names;
  for (auto first = some.begin(); first != some.end();) {
    if (names.size() == most_names) {
      names.push_back(fmt::format("{} more", some.end() - first));
      break;
    }
    const Sweep& sweep = *sweep_of_.at(*first);
    const auto end =
        std::find_if(first, some.end(), [&](const CaseResult* each) { return sweep_of_.at(each) != &sweep; });
    std::string& name = names.emplace_back(sweep.front()->workload);
    if (const Sweep own(first, end); own != sweep) name += " " + sizes_text(own, sweep);
    if (const std::string apart = differences(sweep); !apart.empty()) name += " (" + apart.substr(2) + ")";
    first = end;
  }
  return listed(names);
}

std::string CaseNames::where(const Cases& some) const {
  if (some.size() < all_.size() || all_.size() == 1) return "at " + list(some);
  return sweeps_.size() == 1 ? "at every size" : "in every case";
}

}  // namespace photofinish
