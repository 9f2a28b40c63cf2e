// The options that shape a case, and which of them each workload takes.
#pragma once

#include "app/cli/options.hpp"
#include "app/workloads/workload.hpp"

namespace photofinish {

using Selection = std::vector<const Workload*>;

std::string names_of(const Selection& selection);

/// Reads the files that the options name. An option that fits none of the workloads is an error.
Request read_request(const Options& options, const Selection& selection);

/// One for each size that fits, with the workload's own defaults in place of what does not fit it. If
/// `strict`, every size must fit.
std::vector<Request> requests_for(const Workload& workload, Request request, const std::vector<Size>& sizes,
                                  bool strict);

/// What was done to the user's image, a line for each.
std::vector<std::string> conversions(const Request& request, const Selection& selection);

}  // namespace photofinish
