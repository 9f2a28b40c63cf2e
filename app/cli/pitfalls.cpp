#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/reporter.hpp"
#include "app/machine/setup_warnings.hpp"
#include "app/pitfalls/catalogue.hpp"
#include "app/pitfalls/source.hpp"
#include "app/pitfalls/verdict.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

using pitfalls::Pitfall;

std::vector<const Pitfall*> select(const std::vector<std::string>& names) {
  std::vector<std::string> known;
  for (const Pitfall& pitfall : pitfalls::catalogue()) known.push_back(pitfall.name);
  std::vector<const Pitfall*> selection;
  for (const std::string& name : names.empty() ? known : names) {
    require_known("pitfall", name, known);
    const Pitfall* pitfall = &*std::ranges::find(pitfalls::catalogue(), name, &Pitfall::name);
    if (std::ranges::count(selection, pitfall) == 0) selection.push_back(pitfall);
  }
  return selection;
}

}  // namespace

int list_pitfalls_command(const std::vector<std::string>& names) {
  for (const Pitfall* pitfall : select(names))
    write_file("-", wrap(fmt::format("{:<20}", pitfall->name), pitfalls::read_source(pitfall->name).symptom));
  return exit_done;
}

int pitfalls_command(const std::vector<std::string>& names, const MachineOptions& hardware,
                     const OutputOptions& paths) {
  const std::vector<const Pitfall*> selection = select(names);
  const Outputs outputs(paths);
  OpenMachine machine(hardware.threads, hardware.device,
                      hardware.device || std::ranges::any_of(selection, &Pitfall::needs_gpu));
  const bool times_openblas = std::ranges::count(selection, "weak-baseline", &Pitfall::name) > 0;
  Reporter reporter(
      {.seed = pitfalls::seed, .warnings = setup_warnings(machine.description(), times_openblas)},
      machine.description(), outputs, selection.size());
  try {
    for (const Pitfall* pitfall : selection) {
      reporter.progress().show(pitfall->name);
      reporter.add(pitfalls::try_out(*pitfall, machine));
    }
  } catch (...) {
    reporter.close(false);
    throw;
  }
  const Record& record = reporter.close(true);
  const bool failed = std::ranges::count(record.pitfalls, Verdict::failed, &PitfallResult::verdict) > 0;
  return failed ? exit_failed : exit_done;
}

int pitfall_child_command(const std::vector<std::string>& names, const MachineOptions& hardware) {
  const auto part = pitfalls::child_parts().find(names.empty() ? "" : names[0]);
  if (part == pitfalls::child_parts().end())
    throw UsageError("pitfall-child is for photofinish's own use; see photofinish pitfalls");
  write_file("-", fmt::format("{}\n", fmt::join(part->second(hardware.device.value_or(0)), "\n")));
  return exit_done;
}

}  // namespace photofinish
