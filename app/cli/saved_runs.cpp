// The commands that read result files, and measure nothing.
#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/values.hpp"
#include "app/record/json.hpp"
#include "app/report/formats/csv.hpp"
#include "app/report/views/views.hpp"
#include "app/support/interrupt.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

int report_command(const Options& options) {
  if (options.names.size() != 1)
    throw UsageError("report takes one result file, as in: photofinish report run.json");
  const Outputs outputs(options, options.names);
  const Record record = read_record(options.names.front());
  outputs.print(terminal_view(record));
  outputs.save(record);
  return exit_done;
}

int compare_command(const Options& options) {
  constexpr std::size_t most_files = 1000;
  if (options.names.size() < 2 || options.names.size() > most_files) {
    throw UsageError(fmt::format(
        "compare takes 2 to {} result files, as in: photofinish compare old.json new.json", most_files));
  }
  const std::optional<double> limit_percent = real_number(options, "--fail-if-slower", 0, 1e6);
  const Outputs outputs(options, options.names);
  std::vector<SavedRun> runs;
  for (const std::string& path : options.names) {
    throw_if_interrupted();
    runs.push_back({path, read_record(path)});
  }
  name_runs(runs);

  const Comparison comparison = compare(runs);
  const Document document = comparison_view(comparison, limit_percent);
  if (comparison.cases.empty()) {
    const Omission* first = comparison.omissions.empty() ? nullptr : &comparison.omissions.front();
    throw UsageError(
        fmt::format("no file shares a timed variant of a case with '{}'{}; run the same command for each",
                    runs.front().path,
                    first == nullptr ? "" : fmt::format(" ({} {})", first->what, first->runs.front())));
  }
  outputs.print(document);
  outputs.save({.title = "photofinish: runs compared",
                .page = [&] { return Document(document); },
                .csv = [&] { return to_csv(comparison); }});
  const bool regressed =
      limit_percent && std::ranges::any_of(comparison.cases, [&](const ComparedCase& shared) {
        return std::ranges::any_of(
            shared.times, [&](const ComparedTime& time) { return time.slower_than(*limit_percent); });
      });
  return regressed ? exit_failed : exit_done;
}

}  // namespace photofinish
