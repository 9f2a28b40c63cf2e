#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/explain/explain_program.hpp"
#include "app/machine/card.hpp"
#include "app/report/views/views.hpp"

namespace photofinish {

int explain_command(const std::vector<std::string>& command, const OutputOptions& paths) {
  if (command.empty())
    throw UsageError("explain takes a command, as in: photofinish explain -- ./my_program 2048");
  const Outputs outputs(paths, command, stderr);
  try {
    gpu::require_a_card();
  } catch (const Unavailable& error) {
    throw UsageError(fmt::format("explain needs a GPU: {}", error.what()));
  }
  int interruption = 0;
  const Record record = explain::explain_program(
      command, [](const std::string& line) { fmt::print(stderr, "photofinish: {}\n", line); }, interruption);
  const ExplainedProgram& program = record.explain.value();
  outputs.print(explain_view(program, command, false));
  outputs.save(record);
  if (interruption != 0) return 128 + interruption;
  const bool counted =
      std::ranges::any_of(program.kernels, [](const ExplainedKernel& each) { return each.done.has_value(); });
  return counted && program.exit_status == 0 ? exit_done : exit_unknown;
}

}  // namespace photofinish
