// A variant that was right at first must also be right while it is timed.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

class TimedOutputs {
 public:
  /// Poisons all that the timer's next calls will write.
  TimedOutputs(VariantRun& run, Timer& timer);

  /// Checks the outputs of `calls` calls. Throws WrongAnswer.
  void check(std::uint64_t calls) const;

 private:
  [[nodiscard]] Accuracy judge_downloads() const;

  VariantRun& run_;
  std::vector<Bytes> downloads_;
};

}  // namespace photofinish
