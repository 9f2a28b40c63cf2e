#include "app/cli/outputs.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include "app/machine/setup_warnings.hpp"
#include "app/record/json.hpp"
#include "app/report/terminal.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"

namespace photofinish {

Outputs::Outputs(const Options& options)
    : json_(options.text("--json")),
      report_(json_ == "-" ? stderr : stdout),
      style_{.colour = isatty(fileno(report_)) != 0 && environment("NO_COLOR").empty() &&
                       environment("TERM") != "dumb"} {
  if (json_) require_writable(*json_);
}

void Outputs::print(std::string_view text) const {
  // A failure is reported by save(), so that a full terminal log does not cost the result file.
  std::fwrite(text.data(), 1, text.size(), report_);
  std::fflush(report_);
}

void Outputs::save(const Record& record) const {
  if (json_) write_file(*json_, to_json(record));
  if (report_ == stdout && std::ferror(stdout) != 0) write_file("-", "\n");
}

Record Outputs::fill(Record record, const OpenMachine& machine, std::size_t steps,
                     const std::function<void(Record&, Progress&)>& work) const {
  record.started_utc = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  record.machine = machine.description();
  record.warnings = setup_warnings(record.machine);
  print(render_opening(record, style_));
  Progress progress(steps);
  const auto close = [&] {
    progress.clear();
    record.machine = machine.description();  // By now with its ceilings.
    print(render_closing(record, style_));
    save(record);
  };
  try {
    work(record, progress);
  } catch (...) {
    close();
    throw;
  }
  record.complete = true;
  close();
  return record;
}

}  // namespace photofinish
