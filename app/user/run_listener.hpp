// A run's events, for whoever keeps its record: this process, or its supervisor.
#pragma once

#include <set>

#include "app/engine/observer.hpp"
#include "app/record/record.hpp"
#include "app/user/errands.hpp"

namespace photofinish {

inline constexpr const char* out_of_memory = "out of memory; choose a smaller --size, or --cache warm";

class RunListener : public Observer {
 public:
  /// For standard error, such as a compiler's warnings. It ends with a newline.
  virtual void notice(const std::string& text) = 0;

  /// Null except in a worker.
  virtual user::RunErrand errands() { return nullptr; }

  /// The plan is sound, and the race begins. `head` has no cases yet. `named` are the variants that the user
  /// asked for.
  virtual void opened(const Record& head, std::size_t cases, const std::set<std::string>& named) = 0;

  /// `machine` now has the peak rates behind the case's ceilings.
  virtual void finished(const CaseResult& result, const Machine& machine, bool ends_sweep) = 0;
};

}  // namespace photofinish
