// A record as it grows: shown part by part, and saved however the work ends.
#pragma once

#include "app/cli/outputs.hpp"
#include "app/machine/machine.hpp"
#include "app/report/progress.hpp"

namespace photofinish {

class Recorder {
 public:
  Recorder(Record record, const OpenMachine& machine, const Outputs& outputs, std::size_t steps);

  /// Prints the opening, lets `work` add its results, then prints the closing and saves.
  const Record& fill(const std::function<void()>& work);

  [[nodiscard]] Progress& progress() { return progress_; }

  /// A sweep is shown once it is whole.
  void add(CaseResult result, bool ends_sweep);
  void add(PitfallResult result);

 private:
  void show_new_cases();
  void close();

  Record record_;
  const OpenMachine& machine_;
  const Outputs& outputs_;
  Progress progress_;
  std::size_t cases_shown_ = 0;
};

}  // namespace photofinish
