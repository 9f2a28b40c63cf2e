#include "app/explain/counting_process.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/engine/variant_run.hpp"
#include "app/explain/count_folder.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"

namespace photofinish::explain {
namespace {

std::string failure_of(const ProcessResult& counting) {
  constexpr std::string_view ours = "photofinish: ";
  for (const std::string& line : lines_of(counting.err)) {
    if (line.starts_with(ours)) return line.substr(ours.size());
  }
  if (counting.status == 0) return "it launched no kernel in the process that counts";
  return fmt::format("the process that counts ended with status {}", counting.status);
}

}  // namespace

CountingResult CountingProcesses::run(const std::vector<std::string>& command,
                                      std::map<std::string, std::string> settings, const std::string& rows) {
  const std::filesystem::path& folder = folders_.emplace_back().path();
  try {
    settings.merge(install_counter(folder));
  } catch (const UsageError& error) {
    return {folder, error.what()};
  }
  write_file(folder / rows_file, rows);
  const double limit_s = long_deadline_s + 10.0 * static_cast<double>(std::ranges::count(rows, '\n'));
  return {folder, failure_of(run_process(command, limit_s, settings))};
}

std::optional<std::filesystem::path> counting_folder() {
  std::filesystem::path folder = environment(folder_variable);
  if (folder.empty() || !std::filesystem::exists(folder / rows_file)) return std::nullopt;
  return folder;
}

}  // namespace photofinish::explain
