// Short names for some of a run's cases, with only what tells them from the others.
#pragma once

#include <map>
#include <set>

#include "app/report/findings/sweep.hpp"

namespace photofinish {

using Cases = std::vector<const CaseResult*>;

class CaseNames {
 public:
  explicit CaseNames(std::span<const Sweep> sweeps);

  /// Sweep by sweep.
  [[nodiscard]] const Cases& all() const { return all_; }

  /// The files and parameters in which it differs from its workload's other sweeps, each after a comma.
  [[nodiscard]] std::string differences(const Sweep& sweep) const;

  /// Such as "gray and blur", "matmul 16 to 64", or in a single sweep "16 to 64". `some` are in the order of
  /// all().
  [[nodiscard]] std::string list(const Cases& some) const;

  /// The same after "at"; or "at every size", or "in every case".
  [[nodiscard]] std::string where(const Cases& some) const;

 private:
  std::span<const Sweep> sweeps_;
  Cases all_;
  std::map<const CaseResult*, const Sweep*> sweep_of_;
  std::map<std::string, std::set<std::string>>
      shared_;  ///< By workload, the phrases that all its sweeps have.
};

}  // namespace photofinish
