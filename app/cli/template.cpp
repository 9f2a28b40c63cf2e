#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/support/embedded.hpp"
#include "app/support/errors.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"
#include "app/workloads/workload.hpp"

namespace photofinish {

int template_command(const Options& options) {
  std::vector<std::string> known;
  for (const Workload& workload : workloads()) {
    if (workload.takes("--kernel")) known.push_back(workload.name);
  }
  const bool lacks_one =
      options.names.size() == 1 && std::ranges::count(workloads(), options.names[0], &Workload::name) >
                                       std::ranges::count(known, options.names[0]);
  if (options.names.size() != 1 || lacks_one) {
    throw UsageError(fmt::format("template takes a workload that one kernel can do; choose from {}",
                                 fmt::join(known, ", ")));
  }
  require_known("workload", options.names[0], known);
  write_file("-", embedded_files().at(fmt::format("data/templates/{}.cu", options.names[0])));
  return exit_done;
}

}  // namespace photofinish
