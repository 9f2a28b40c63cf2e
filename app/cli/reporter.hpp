// A record as it grows: shown part by part, and saved however the work ends.
#pragma once

#include "app/cli/outputs.hpp"
#include "app/report/progress.hpp"

namespace photofinish {

class Reporter {
 public:
  /// Prints the opening. `machine` is read again at the end, for the peaks that it has gained.
  Reporter(Record record, const Machine& machine, const Outputs& outputs, std::size_t steps);

  /// Prints the closing, and saves. Call it however the work ends.
  const Record& close(bool complete);

  [[nodiscard]] Progress& progress() { return progress_; }

  /// A sweep is shown once it is whole.
  void add(CaseResult result, bool ends_sweep);
  void add(PitfallResult result);

 private:
  void show_new_cases();

  Record record_;
  const Machine& machine_;
  const Outputs& outputs_;
  Progress progress_;
  std::size_t steps_;
  std::size_t cases_shown_ = 0;
};

}  // namespace photofinish
