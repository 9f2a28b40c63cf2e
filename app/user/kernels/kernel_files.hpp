// The user's --kernel files, as more variants of each case: built side by side, tried, and perhaps sanitized.
#pragma once

#include <optional>

#include "app/engine/observer.hpp"
#include "app/engine/variant.hpp"
#include "app/user/kernels/kernel_source.hpp"

namespace photofinish::user {

struct KernelRequest {
  std::vector<KernelSource> sources;  ///< One for each row.
  bool keep_going = false;  ///< A file that cannot be built or called is a failed row, and no refusal.
  bool sanitize = false;
  /// A workload that learners take for this one, as a box mean for a blur. A kernel that is right for it is
  /// told so.
  std::optional<Workload> lookalike;
  Defines defines;
};

/// For each case, a row for each source. A case with no right answer gets the first file's `reference` as
/// that. `folder` is the run's.
std::vector<std::vector<Variant>> kernel_rows(const KernelRequest& request, std::vector<DeclaredCase>& cases,
                                              Compiler& compiler, OpenMachine& machine, Observer& observer,
                                              const std::filesystem::path& folder);

}  // namespace photofinish::user
