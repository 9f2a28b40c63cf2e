// Another program, started without a shell. It never outlives its owner.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace photofinish {

class ChildProcess {
 public:
  /// Open files for its standard output and standard error.
  struct Outputs {
    int out;
    int err;
    int in = -1;  ///< For its standard input. By default that is empty.
  };

  /// `environment` has entries of the form NAME=VALUE. With `outputs`, it gets no other open file; without,
  /// it shares all of ours. Throws std::system_error if the program cannot start.
  ChildProcess(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
               std::optional<Outputs> outputs);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t id() const { return id_; }

  /// Its exit status. As in a shell, that is 128 plus the number of a signal that ended it.
  int wait();
  /// None if it is still running after that time.
  std::optional<int> status_after(std::chrono::milliseconds time);

 private:
  void collect_status(int options);

  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace photofinish
