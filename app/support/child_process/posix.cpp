// Takes the place of reproc.cpp on Debian 12 and Ubuntu 22.04, which have no package of reproc.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "app/support/child_process.hpp"
#include "app/support/process.hpp"

namespace photofinish {

struct ChildProcess::Running {
  pid_t id = 0;
  std::optional<int> status;
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& environment, int out, int err)
    : running_(std::make_unique<Running>()) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err, STDERR_FILENO);
  const int error = posix_spawnp(&running_->id, arguments.at(0).c_str(), &files, nullptr,
                                 c_strings(arguments).data(), c_strings(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments[0]);
}

ChildProcess::~ChildProcess() {
  if (!running_->status && kill(running_->id, SIGKILL) == 0) waitpid(running_->id, nullptr, 0);
}

std::optional<int> ChildProcess::wait(std::chrono::milliseconds longest) {
  if (!running_->status) std::this_thread::sleep_for(longest);
  int status = 0;
  const pid_t ended = running_->status ? 0 : waitpid(running_->id, &status, WNOHANG);
  if (ended < 0) throw std::system_error(errno, std::generic_category(), "waiting for a child process");
  if (ended > 0) running_->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return running_->status;
}

}  // namespace photofinish
