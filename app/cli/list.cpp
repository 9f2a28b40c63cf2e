#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"
#include "app/workloads/workload.hpp"

namespace photofinish {

int list_command(const Options& /*options*/) {
  std::string text;
  for (const Workload& workload : workloads()) {
    text += wrap((text.empty() ? "" : "\n") + workload.name + ": ", workload.summary);
    text += fmt::format("  {:<12}--size {}\n", "options", fmt::join(workload.options, " "));
    for (const VariantInfo& variant : workload.variants)
      text += fmt::format("  {:<12}{}\n", variant.name, variant.summary);
  }
  write_file("-", text);
  return exit_done;
}

}  // namespace photofinish
