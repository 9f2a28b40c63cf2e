// The options for a user's kernels, and building what a plan needs of them.
#pragma once

#include "app/cli/plan.hpp"
#include "app/cli/request.hpp"

namespace photofinish {

using Sources = std::vector<std::shared_ptr<const user::Source>>;

/// Empty without --kernel.
Sources read_sources(const Options& options, const Selection& selection);

/// Fills in the plan's builds and its reference, and refuses a kernel that does not fit one of its cases. The
/// result holds the built files. It is null if the plan has no such kernel.
std::unique_ptr<user::Compiler> build_kernels(const Plan& plan, const Machine& machine);

}  // namespace photofinish
