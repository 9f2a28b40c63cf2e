// The user's kernels against each other, over all the cases of a run.
#pragma once

#include "app/report/findings/ranking.hpp"

namespace photofinish {

/// One kernel, with its best row in each case.
struct Standing {
  std::string name;
  const KernelInfo* kernel;
  std::optional<int> rank;                      ///< None for one that is wrong anywhere, or has no time.
  std::vector<std::optional<double>> times_ns;  ///< For each case.
  std::string status;  ///< "ok" if it has a time in every case, else that of its first without.
  bool faulty = false;
  std::string reason;            ///< Why, and in which case.
  const Cause* cause = nullptr;  ///< The first, in the last case in which it has a time.

  /// The geometric mean, so that every size counts alike.
  [[nodiscard]] std::optional<double> mean_ns() const;
  [[nodiscard]] std::ptrdiff_t timed_cases() const;
};

/// Those that are never wrong come first; of them, those with a time in more cases, and among those the
/// faster.
std::vector<Standing> standings_of(const Record& record);

/// Whether the ranking takes the place of the cases' tables, on a terminal and in CSV.
bool is_a_ranking(const Record& record);

/// The name that all the rows of a kernel share, with any block and any macros.
std::string kernel_name(const VariantResult& variant);

/// Its path, or in an older file its name.
std::string file_of(const KernelInfo& kernel);

/// Such as "squares only, its own border".
std::string limits_of(const KernelInfo& kernel);

/// Whether it is a skipped one among very many rows of a tuned kernel.
bool is_also_ran(const VariantResult& variant, const CaseResult& result);

}  // namespace photofinish
