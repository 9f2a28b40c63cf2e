#include "app/engine/3_checks/timed_outputs.hpp"

namespace photofinish {

TimedOutputs::TimedOutputs(VariantRun& run, Timer& timer) : run_(run), downloads_(timer.downloads()) {
  const LoadedCase& loaded = run.race.loaded;
  run.arena->reset_all_sets();
  for (std::size_t i = 0; i < downloads_.size(); ++i) {
    if (!downloads_[i].empty()) poison(loaded.declared.buffers[i], loaded.right(i), downloads_[i]);
  }
}

/// Outputs that stay on the card are read from there.
Accuracy TimedOutputs::judge_downloads() const {
  const LoadedCase& loaded = run_.race.loaded;
  run_.arena->collect_returned(run_.prepared, 1);
  Accuracy accuracy;
  for (std::size_t i = 0; i < downloads_.size(); ++i) {
    if (downloads_[i].empty() && !loaded.is_result(i)) continue;
    const ConstBytes found = downloads_[i].empty() ? run_.arena->last_output(i) : downloads_[i];
    accuracy = worst_of(accuracy, loaded.judge(i, found, run_.prepared.tolerance));
  }
  return accuracy;
}

void TimedOutputs::check(std::uint64_t calls) const {
  try {
    run_.accuracy = worst_of(
        run_.accuracy, downloads_.empty() ? run_.arena->inspect(run_.prepared, calls) : judge_downloads());
  } catch (const WrongAnswer& error) {
    throw WrongAnswer(std::string("right at first, but not while timed: ") + error.what());
  }
}

}  // namespace photofinish
