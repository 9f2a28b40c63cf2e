#include "app/report/findings/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/pairing.hpp"
#include "app/support/units.hpp"

namespace photofinish {

bool is_impossible(const VariantResult& variant) {
  return variant.timing && variant.timing->impossible == true;
}

std::optional<TimedVariant> as_timed(const VariantResult& variant) {
  if (!has_usable_time(variant)) return std::nullopt;
  return TimedVariant{&variant, &variant.timing.value()};
}

std::string status_word(const VariantResult& variant) {
  return is_impossible(variant) ? "impossible" : std::string(name_of(variant.status));
}

std::string reason_for(const VariantResult& variant) {
  if (!variant.timing || !is_impossible(variant)) return variant.reason;
  return fmt::format("{} is {} as fast as this hardware was measured to go, so that time is not used",
                     format_time(variant.timing->time_ns.median),
                     format_ratio(variant.timing->ceiling.fraction));
}

bool is_faulty(const VariantResult& variant) {
  return variant.status == Status::wrong || variant.status == Status::failed || is_impossible(variant);
}

std::string fault_phrase(const VariantResult& variant) {
  if (is_impossible(variant)) return "has an impossible time";
  return variant.status == Status::wrong ? "is wrong" : "failed";
}

bool is_worth_a_row(const VariantResult& variant, const Machine& machine) {
  return variant.side == Processor::cpu || machine.gpu || variant.kernel;
}

std::vector<TimedVariant> timed_variants(const CaseResult& result) {
  std::vector<TimedVariant> timed;
  for (const VariantResult& variant : result.variants) {
    if (const auto each = as_timed(variant)) timed.push_back(*each);
  }
  return timed;
}

std::vector<TimedVariant> fastest_first(const CaseResult& result) {
  std::vector<TimedVariant> order = timed_variants(result);
  std::ranges::stable_sort(order, {}, &TimedVariant::time_ns);
  return order;
}

std::vector<TimedVariant> contenders(const CaseResult& result) {
  std::vector<TimedVariant> order = fastest_first(result);
  std::erase_if(order, [](const TimedVariant& each) { return each.variant->old == true; });
  return order;
}

std::optional<TimedVariant> fastest_on(Processor side, const CaseResult& result) {
  for (const TimedVariant& each : contenders(result)) {
    if (each.variant->side == side) return each;
  }
  return std::nullopt;
}

std::optional<TimedVariant> library_on(Processor side, const CaseResult& result) {
  for (const TimedVariant& each : contenders(result)) {
    if (each.variant->side == side && each.variant->library) return each;
  }
  return std::nullopt;
}

std::optional<TimedVariant> featured_gpu(const CaseResult& result) {
  for (const TimedVariant& each : contenders(result)) {
    if (each.variant->kernel && each.on_gpu()) return each;
  }
  return fastest_on(Processor::gpu, result);
}

std::optional<TimedVariant> baseline_of(const CaseResult& result) {
  std::optional<std::string> recorded;
  for (const VariantResult& each : result.variants) {
    if (each.timing && each.timing->speedup) recorded = each.timing->speedup->baseline;
  }
  const VariantResult* baseline = choose_baseline(result.variants, recorded);
  return baseline == nullptr ? std::nullopt : as_timed(*baseline);
}

std::optional<TimedVariant> featured_variant(const CaseResult& result) {
  const std::vector<TimedVariant> order = contenders(result);
  const std::optional<TimedVariant> baseline = baseline_of(result);
  if (const auto gpu = featured_gpu(result); gpu && gpu != baseline) return gpu;
  for (const TimedVariant& each : order) {
    if (each.on_gpu() && each != baseline) return each;
  }
  return order.empty() ? std::nullopt : std::optional(order.front());
}

}  // namespace photofinish
