// Another program, started without a shell. It never outlives its owner.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace photofinish {

class ChildProcess {
 public:
  /// `environment` has entries of the form NAME=VALUE; `out` and `err` are open files. It gets no input.
  /// Throws std::system_error if the program cannot start.
  ChildProcess(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
               int out, int err);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// None if it is still running by then. As in a shell, the status after a signal is 128 plus its number.
  std::optional<int> wait(std::chrono::milliseconds longest);

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace photofinish
