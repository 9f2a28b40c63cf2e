// The process in which the rows of a race are counted. The patches must never come near a timed call, so the
// program starts itself again, with the counter in it.
#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/support/temporary.hpp"

namespace photofinish::explain {

/// In its folder. A line with the case's number, and then one with each row's number and time.
inline constexpr const char* rows_file = "rows";

struct CountingResult {
  std::string folder;   ///< With a folder for each row that it began.
  std::string failure;  ///< The reason, for a row that has no counts.
};

/// Their folders last as long as this does.
class CountingProcesses {
 public:
  CountingProcesses();
  ~CountingProcesses();

  /// Starts the next one now, so that it imports Python's packages while the worker does. Then it sleeps,
  /// with nothing on the card. `command` and `settings` start this run anew.
  void start(const std::vector<std::string>& command, std::map<std::string, std::string> settings);

  /// `rows` is the text of the rows file.
  CountingResult run(const std::vector<std::string>& command,
                     const std::map<std::string, std::string>& settings, const std::string& rows);

 private:
  struct Waiting;

  std::list<TemporaryFolder> folders_;
  std::unique_ptr<Waiting> next_;
};

/// In such a process. Returns whether it has anything to count.
bool wait_for_rows(const std::filesystem::path& folder);

/// None, unless this is such a process.
std::optional<std::filesystem::path> counting_folder();

}  // namespace photofinish::explain
