#include "app/cli/outputs.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include "app/record/json.hpp"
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

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace photofinish
