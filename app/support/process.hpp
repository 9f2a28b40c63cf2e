// Running another program to its end.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace photofinish {

/// As a first argument, this runs photofinish itself.
inline constexpr const char* this_program = "/proc/self/exe";

/// A file in memory, for a child's output. Unlike a pipe, it never makes the writer wait.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] std::size_t size() const;

  /// A megabyte at most. Nobody reads more of a program's messages.
  [[nodiscard]] std::string text(std::size_t start = 0) const;

 private:
  int number_;
};

/// This process's environment with `settings` on top, as entries of the form NAME=VALUE.
std::vector<std::string> environment_with(const std::map<std::string, std::string>& settings);

/// A setting for a variable that is a list: ours first, and then what the user has.
std::pair<std::string, std::string> put_first(const char* variable, const std::string& ours);

/// The settings that load a library into a program before its own. Throws UsageError.
std::map<std::string, std::string> preloading(const std::filesystem::path& library);

/// The file that a program of that name is, on PATH. Empty if there is none.
std::filesystem::path find_program(const std::string& name);

struct ProcessResult {
  int status = 0;  ///< As a shell gives it: 128 plus the number of a signal that ended it.
  bool timed_out = false;
  std::string out;
  std::string err;
};

class ChildProcess;

/// Waits for a child that writes to these files.
ProcessResult result_of(ChildProcess& child, double time_limit_s, const MemoryFile& out,
                        const MemoryFile& err);

/// Throws std::system_error if the program cannot start.
ProcessResult run_process(const std::vector<std::string>& arguments, double time_limit_s,
                          const std::map<std::string, std::string>& settings = {});

}  // namespace photofinish
