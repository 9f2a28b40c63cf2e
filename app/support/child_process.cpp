#include "app/support/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>

namespace photofinish {
namespace {

/// As exec() takes them, with a null at the end.
std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

/// A file that is open already could be written even by confined code.
void give_only(ChildProcess::Outputs outputs, posix_spawn_file_actions_t& files) {
  if (outputs.in < 0) posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (outputs.in > 0) posix_spawn_file_actions_adddup2(&files, outputs.in, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, outputs.out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, outputs.err, STDERR_FILENO);
  for (const auto& open_file : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(open_file.path().filename());
    if (number > STDERR_FILENO) posix_spawn_file_actions_addclose(&files, number);
  }
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& environment, std::optional<Outputs> outputs) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (outputs) give_only(*outputs, files);
  const int error = posix_spawnp(&id_, arguments.at(0).c_str(), &files, nullptr, c_strings(arguments).data(),
                                 c_strings(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments[0]);
}

ChildProcess::~ChildProcess() {
  if (!status_ && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
}

int ChildProcess::wait() {
  collect_status(0);
  return status_.value();
}

std::optional<int> ChildProcess::status_after(std::chrono::milliseconds time) {
  if (!status_) std::this_thread::sleep_for(time);
  collect_status(WNOHANG);
  return status_;
}

void ChildProcess::collect_status(int options) {
  int status = 0;
  const pid_t ended = status_ ? 0 : waitpid(id_, &status, options);
  if (ended < 0) throw std::system_error(errno, std::generic_category(), "waiting for a child process");
  if (ended > 0) status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace photofinish
