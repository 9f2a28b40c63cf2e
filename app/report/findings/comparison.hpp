// Lines up the cases that saved runs share. The first run is the reference.
#pragma once

#include <span>

#include "app/record/record.hpp"

namespace photofinish {

struct SavedRun {
  std::string path;
  Record record;
  std::string name;  ///< Short, and unlike any other run's.
};

struct ComparedTime {
  const SavedRun* run;
  const VariantResult* variant;
  Estimate time_ns;
  std::optional<Estimate> speed;  ///< The reference's time over this. The reference itself has none.

  /// "reference", "tie", "faster" or "slower".
  [[nodiscard]] std::string_view verdict() const;

  /// By more than `percent`, and by more than the noise.
  [[nodiscard]] bool slower_than(double percent) const;
};

struct ComparedCase {
  const CaseResult* reference;
  std::vector<ComparedTime> times;  ///< For each variant, the reference's and then the others'.
};

/// What was left out, and the runs for which that is so.
struct Omission {
  std::string what;
  std::vector<std::string> runs;
  bool fault = false;  ///< A variant was wrong or failed there.
};

/// Points into the runs.
struct Comparison {
  std::span<const SavedRun> runs;
  std::vector<ComparedCase> cases;
  std::vector<Omission> omissions;
};

/// Gives each run its name.
void name_runs(std::span<SavedRun> runs);

Comparison compare(std::span<const SavedRun> runs);

}  // namespace photofinish
