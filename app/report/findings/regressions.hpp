// The check of `compare --fail-if-slower`. It passes only what it has compared.
#pragma once

#include "app/report/findings/comparison.hpp"

namespace photofinish {

/// The decision for one variant in two runs: whether it takes over `percent` longer, and more than the noise.
bool is_regression(const ComparedTime& later, double percent);

struct RegressionCheck {
  std::size_t compared = 0;
  std::vector<std::string> failures;  ///< A sentence each.
  std::vector<std::string> doubts;    ///< Times that are over the limit, but within the noise.
  std::string blind_spot;  ///< How large a slowdown the noise could hide, if that is over the limit.

  [[nodiscard]] bool passed() const { return failures.empty(); }
};

RegressionCheck check_regressions(const Comparison& comparison, double percent);

/// A sentence for each omission of that kind, with all the runs for which it holds.
std::vector<std::string> omission_sentences(const Comparison& comparison, Omission::Kind kind);

}  // namespace photofinish
