#include "app/report/findings/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/report/findings/answer.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

/// Separate runs differ in more than their rounds do, so their ties are wider.
constexpr double tie_margin = 0.02;

const CaseResult* same_case(const Record& record, const CaseResult& wanted) {
  const auto found = std::ranges::find_if(record.cases, [&](const CaseResult& each) {
    return each.workload == wanted.workload && each.params == wanted.params;
  });
  return found == record.cases.end() ? nullptr : &*found;
}

const VariantResult* same_variant(const CaseResult& result, const VariantResult& wanted) {
  const auto found = std::ranges::find_if(result.variants, [&](const VariantResult& each) {
    return each.name == wanted.name && each.block == wanted.block;
  });
  return found == result.variants.end() ? nullptr : &*found;
}

class Matcher {
 public:
  explicit Matcher(std::span<const SavedRun> runs) : result_{runs} {}

  Comparison match() && {
    const Record& reference = result_.runs.front().record;
    for (const CaseResult& result : reference.cases) match_case(result);
    for (const SavedRun& run : result_.runs.subspan(1)) {
      for (const CaseResult& result : run.record.cases) {
        if (same_case(reference, result) == nullptr)
          omit(case_title(result) + ": not in the reference, only in", run);
      }
    }
    return std::move(result_);
  }

 private:
  using Partners = std::vector<std::pair<const SavedRun*, const CaseResult*>>;

  void omit(const std::string& what, const SavedRun& run, bool fault = false) {
    const auto [place, fresh] = places_.try_emplace(what, result_.omissions.size());
    if (fresh) result_.omissions.push_back({what, {}, fault});
    result_.omissions[place->second].runs.push_back(run.name);
  }

  void omit_variant(const CaseResult& result, const std::string& label, const VariantResult* found,
                    const SavedRun& run) {
    const bool fault = found != nullptr && found->status != Status::skipped;
    omit(fmt::format("{}: {} {} in", case_title(result), label,
                     found == nullptr ? "did not race" : name_of(found->status)),
         run, fault);
  }

  void match_case(const CaseResult& reference) {
    Partners partners;
    for (const SavedRun& run : result_.runs.subspan(1)) {
      if (const CaseResult* partner = same_case(run.record, reference)) {
        partners.emplace_back(&run, partner);
      } else {
        omit(case_title(reference) + ": not in", run);
      }
    }
    ComparedCase compared{&reference};
    for (const VariantResult& variant : reference.variants) match_variant(variant, partners, compared);
    for (const auto& [run, partner] : partners) {
      for (const VariantResult& variant : partner->variants) {
        if (variant.timing && same_variant(reference, variant) == nullptr) {
          omit(fmt::format("{}: {} raced only in", case_title(reference), variant.label()), *run);
        }
      }
    }
    if (!compared.times.empty()) result_.cases.push_back(std::move(compared));
  }

  void match_variant(const VariantResult& variant, const Partners& partners, ComparedCase& compared) {
    const SavedRun& reference = result_.runs.front();
    std::vector<ComparedTime> others;
    for (const auto& [run, partner] : partners) {
      const VariantResult* twin = same_variant(*partner, variant);
      if (twin != nullptr && twin->timing) {
        others.push_back({run, twin, twin->timing->time_ns});
      } else if (variant.timing || (twin != nullptr && twin->status != Status::skipped)) {
        omit_variant(*compared.reference, variant.label(), twin, *run);
      }
    }
    if (others.empty()) return;
    if (!variant.timing) return omit_variant(*compared.reference, variant.label(), &variant, reference);
    compared.times.push_back({&reference, &variant, variant.timing->time_ns});
    for (ComparedTime& other : others) {
      other.speed = ratio_of(variant.timing->time_ns, other.time_ns);
      compared.times.push_back(other);
    }
  }

  Comparison result_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace

std::string_view ComparedTime::verdict() const {
  if (!speed) return "reference";
  if (is_tie(*speed, tie_margin)) return "tie";
  return speed->median > 1 ? "faster" : "slower";
}

bool ComparedTime::slower_than(double percent) const {
  return speed && verdict() == "slower" && 1 / speed->median > 1 + percent / 100;
}

void name_runs(std::span<SavedRun> runs) {
  const auto alike = [&] {
    return std::ranges::any_of(
        runs, [&](const SavedRun& run) { return std::ranges::count(runs, run.name, &SavedRun::name) > 1; });
  };
  constexpr std::size_t longest = 28;
  for (SavedRun& run : runs) run.name = shortened(std::filesystem::path(run.path).stem().string(), longest);
  if (!alike()) return;
  for (SavedRun& run : runs) run.name = shortened(run.path, longest);
  if (!alike()) return;
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i].name += fmt::format(" ({})", i + 1);
}

Comparison compare(std::span<const SavedRun> runs) { return Matcher(runs).match(); }

}  // namespace photofinish
