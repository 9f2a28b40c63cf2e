// From the options of `run` to a list of cases. All bad input is found here, before any long work.
#pragma once

#include "app/cli/options.hpp"
#include "app/measure/race.hpp"
#include "app/user/entrants.hpp"
#include "app/workloads/workload.hpp"

namespace photofinish {

/// A row of a case's table.
struct Entry {
  std::size_t variant;  ///< Its place in the workload's table.
  VariantInfo info;     ///< With the block that was asked for. A variant named twice has "#2" after its name.
  bool named;
  std::shared_ptr<user::Build> build;  ///< For a user's kernel, which has no place in the table.
};

struct PlannedCase {
  std::string workload;
  Case details;
  std::vector<Entry> entries;
  std::optional<std::string> baseline;

  [[nodiscard]] bool uses(Processor side) const;
};

struct Plan {
  std::vector<PlannedCase> cases;
  Conditions conditions;
  std::optional<int> threads;
  std::optional<int> device;
  std::vector<std::string> notices;  ///< For the user, such as how an image was converted.
  std::shared_ptr<user::Reference> reference;
};

Plan make_plan(const Options& options);

/// Throws a UsageError that says how much memory a case needs, and how much is free.
void require_room(const PlannedCase& planned, const Sides& sides);

}  // namespace photofinish
