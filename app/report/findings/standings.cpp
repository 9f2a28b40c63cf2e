#include "app/report/findings/standings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "app/support/grouped.hpp"

namespace photofinish {
namespace {

void add_case(Standing& standing, const CaseResult& result, bool name_the_size) {
  std::optional<double>& best_ns = standing.times_ns.emplace_back();
  const VariantResult* untimed = nullptr;
  for (const VariantResult& variant : result.variants) {
    if (!variant.kernel || kernel_name(variant) != standing.name) continue;
    const std::optional<TimedVariant> timed = as_timed(variant);
    // Of a tuned kernel, the least of many times would flatter it.
    if (timed && variant.kernel->tuning.value_or(Tuning{.winner = true}).winner &&
        timed->time_ns() <= best_ns.value_or(timed->time_ns())) {
      best_ns = timed->time_ns();
      standing.cause = variant.explanation.first_cause();
    }
    if (!timed && (untimed == nullptr || (is_faulty(variant) && !is_faulty(*untimed)))) untimed = &variant;
  }
  if (best_ns || untimed == nullptr ||
      (standing.status != "ok" && (standing.status != "skipped" || !is_faulty(*untimed))))
    return;
  standing.status = status_word(*untimed);
  standing.faulty = is_faulty(*untimed);
  standing.reason = (name_the_size ? fmt::format("at {}, ", result.params.size) : "") + reason_for(*untimed);
}

}  // namespace

std::ptrdiff_t Standing::timed_cases() const {
  return std::ranges::count(times_ns, true, &std::optional<double>::has_value);
}

std::optional<double> Standing::mean_ns() const {
  double logarithms = 0;
  for (const std::optional<double>& time_ns : times_ns) logarithms += std::log(time_ns.value_or(1));
  return timed_cases() > 0 ? std::optional(std::exp(logarithms / static_cast<double>(timed_cases())))
                           : std::nullopt;
}

bool is_a_ranking(const Record& record) {
  return record.ranked == true && record.machine.gpu && !record.profiled && standings_of(record).size() > 1;
}

std::string kernel_name(const VariantResult& variant) {
  return variant.kernel && variant.kernel->tuning ? variant.kernel->tuning->kernel : variant.name;
}

std::string file_of(const KernelInfo& kernel) { return kernel.path.value_or(kernel.file); }

std::string limits_of(const KernelInfo& kernel) {
  return fmt::format("{}", fmt::join(kernel.limits.value_or(std::vector<std::string>()), ", "));
}

bool is_also_ran(const VariantResult& variant, const CaseResult& result) {
  return variant.status == Status::skipped && variant.kernel && variant.kernel->tuning &&
         std::cmp_greater(std::ranges::count(result.variants, kernel_name(variant), kernel_name),
                          few_tuned_rows);
}

std::vector<Standing> standings_of(const Record& record) {
  Grouped<const KernelInfo*> kernels;
  for (const CaseResult& result : record.cases) {
    for (const VariantResult& variant : result.variants) {
      if (variant.kernel && variant.old != true) kernels.add(kernel_name(variant), &*variant.kernel);
    }
  }
  std::vector<Standing> standings;
  for (const auto& [name, rows] : kernels) {
    Standing& standing =
        standings.emplace_back(Standing{.name = name, .kernel = rows.front(), .status = "ok"});
    for (const CaseResult& result : record.cases)
      add_case(standing, result, record.cases.size() > 1 && !standing.kernel->entry.empty());
  }
  std::ranges::stable_sort(standings, {}, [](const Standing& each) {
    return std::tuple(each.faulty, -each.timed_cases(), each.mean_ns());
  });
  for (std::size_t i = 0; i < standings.size() && standings[i].mean_ns() && !standings[i].faulty; ++i)
    standings[i].rank = static_cast<int>(i + 1);
  return standings;
}

}  // namespace photofinish
