#include "app/explain/counting_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "app/engine/variant_run.hpp"
#include "app/explain/count_folder.hpp"
#include "app/support/child_process.hpp"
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

/// It reads its standard input, which ends when its rows are written.
struct CountingProcesses::Waiting {
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using File = std::unique_ptr<std::FILE, Closer>;

  File reading_end;
  File writing_end;
  MemoryFile out;
  MemoryFile err;
  std::optional<ChildProcess> process;
  std::string obstacle;  ///< Why there is none.
};

CountingProcesses::CountingProcesses() = default;
CountingProcesses::~CountingProcesses() = default;

void CountingProcesses::start(const std::vector<std::string>& command,
                              std::map<std::string, std::string> settings) {
  const std::filesystem::path& folder = folders_.emplace_back().path();
  next_ = std::make_unique<Waiting>();
  try {
    settings.merge(install_counter(folder));
  } catch (const UsageError& error) {
    next_->obstacle = error.what();
    return;
  }
  write_file(folder / rows_file, "");
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  next_->reading_end.reset(fdopen(ends[0], "r"));
  next_->writing_end.reset(fdopen(ends[1], "w"));
  next_->process.emplace(command, environment_with(settings),
                         ChildProcess::Outputs{next_->out.number(), next_->err.number(), ends[0]});
}

CountingResult CountingProcesses::run(const std::vector<std::string>& command,
                                      const std::map<std::string, std::string>& settings,
                                      const std::string& rows) {
  if (!next_) start(command, settings);
  const std::unique_ptr<Waiting> counting = std::move(next_);
  const std::filesystem::path& folder = folders_.back().path();
  if (!counting->process) return {folder, counting->obstacle};
  write_file(folder / rows_file, rows);
  counting->writing_end.reset();
  const double limit_s = long_deadline_s + 10.0 * static_cast<double>(std::ranges::count(rows, '\n'));
  return {folder, failure_of(result_of(*counting->process, limit_s, counting->out, counting->err))};
}

bool wait_for_rows(const std::filesystem::path& folder) {
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
  return std::filesystem::exists(folder / rows_file) && !std::filesystem::is_empty(folder / rows_file);
}

std::optional<std::filesystem::path> counting_folder() {
  std::filesystem::path folder = environment(folder_variable);
  if (folder.empty() || !std::filesystem::exists(folder / rows_file)) return std::nullopt;
  return folder;
}

}  // namespace photofinish::explain
