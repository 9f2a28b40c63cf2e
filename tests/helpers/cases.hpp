// Seeded random cases of every workload, awkward ones included, for CPU and GPU tests alike.
#pragma once

#include <string>
#include <vector>

#include "app/engine/race.hpp"

namespace photofinish::test {

inline constexpr std::array precisions{"fp32", "fp64", "bf16", "fp16"};

const Workload& workload_named(const std::string& name);
/// Those that have variants of their own.
std::vector<std::string> workload_names();

/// The same awkward cases every time, and then `random_count` drawn at random.
std::vector<Request> test_requests(const Workload& workload, int random_count);

/// Pipelines whose stages mostly have no window, in batches.
std::vector<Request> fused_requests(int count);

/// A case with its inputs and its right answer.
struct ReadyCase {
  ReadyCase(const Workload& workload, const Request& request, bool users_code = false);

  [[nodiscard]] const Variant& variant(const std::string& name) const;
  [[nodiscard]] std::vector<VariantResult> race(const Sides& sides, const Conditions& conditions) const;

  /// Whether a variant exists at this precision, and on this card.
  [[nodiscard]] bool has_form(const Variant& variant, CodePath path = {}) const;
  [[nodiscard]] std::string description() const;

  DeclaredCase declared;
  LoadedCase loaded;
  std::vector<Variant> variants;
};

}  // namespace photofinish::test
