// Which variants of a case have a time that can be used, and their order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// A variant with a right answer and a possible time. Only these are ranked, compared and drawn.
struct TimedVariant {
  const VariantResult* variant;
  const Timing* timing;

  [[nodiscard]] std::string label() const { return variant->label(); }
  [[nodiscard]] double time_ns() const { return timing->time_ns.median; }
  [[nodiscard]] std::size_t rounds() const { return timing->turns.size(); }
  [[nodiscard]] bool on_gpu() const { return variant->side == Processor::gpu; }

  bool operator==(const TimedVariant&) const = default;
};

/// Whether the variant was timed at a speed that the hardware cannot reach.
bool is_impossible(const VariantResult& variant);

std::optional<TimedVariant> as_timed(const VariantResult& variant);

/// The record's status and reason; or "impossible", and why the time is not used.
std::string status_word(const VariantResult& variant);
std::string reason_for(const VariantResult& variant);

/// Wrong, failed or impossible.
bool is_faulty(const VariantResult& variant);

/// For one that is faulty: "is wrong", "failed" or "has an impossible time".
std::string fault_phrase(const VariantResult& variant);

/// False for a built-in GPU variant on a machine without a GPU, which the report's opening accounts for.
bool is_worth_a_row(const VariantResult& variant, const Machine& machine);

/// In the record's order.
std::vector<TimedVariant> timed_variants(const CaseResult& result);
std::vector<TimedVariant> fastest_first(const CaseResult& result);

/// The older code of --against is never the answer, and is left out of these.
std::vector<TimedVariant> contenders(const CaseResult& result);
std::optional<TimedVariant> fastest_on(Processor side, const CaseResult& result);
std::optional<TimedVariant> library_on(Processor side, const CaseResult& result);

/// What stands for the GPU: the fastest of the user's kernels, or else its fastest variant.
std::optional<TimedVariant> featured_gpu(const CaseResult& result);

/// The row that the speedups are over, as choose_baseline() picks it.
std::optional<TimedVariant> baseline_of(const CaseResult& result);

/// The variant that stands for the case in a summary: that of the GPU unless it is the baseline, then the
/// GPU's next, and without a GPU the fastest of all.
std::optional<TimedVariant> featured_variant(const CaseResult& result);

}  // namespace photofinish
