#include <fmt/format.h>

#include <algorithm>

#include "app/check/analysis.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/machine/card.hpp"
#include "app/machine/machine.hpp"
#include "app/machine/tool_libraries.hpp"
#include "app/report/views/views.hpp"
#include "app/support/clock.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

int check_command(const std::vector<std::string>& command, const OutputOptions& paths) {
  if (command.empty())
    throw UsageError("check takes a command, as in: photofinish check -- ./my_program 2048");
  const Outputs outputs(paths, command, stderr);
  try {
    gpu::require_a_card();
  } catch (const Unavailable& error) {
    throw UsageError(fmt::format("check needs a GPU: {}", error.what()));
  }
  Record record{.started_utc = utc_now()};
  const check::WatchedRun run = check::watch(command, find_cupti());
  const ProgramCheck& found = record.check.emplace(check::analyse(run));
  record.complete = run.interruption == 0;
  outputs.print(terminal_view(record));
  // Only now, so that the program has had the card to itself.
  if (outputs.saves_anything()) record.machine = OpenMachine(1, std::nullopt, true).description();
  outputs.save(record);
  if (!record.complete) return 128 + run.interruption;
  if (!found.watched) return exit_usage;
  if (std::ranges::count(found.findings, Level::error, &CheckFinding::level) > 0) return exit_failed;
  return found.conclusive.value_or(false) ? exit_done : exit_unknown;
}

}  // namespace photofinish
