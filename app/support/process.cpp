#include "app/support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

/// A file in memory. Unlike a pipe, it never makes the writer wait.
class Capture {
 public:
  Capture() {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(file_); }

  [[nodiscard]] int file() const { return file_; }

  [[nodiscard]] std::string text() const {
    std::string text(1 << 20, '\0');  // Nobody reads more of a program's messages.
    text.resize(std::max<ssize_t>(0, pread(file_, text.data(), text.size(), 0)));
    return text;
  }

 private:
  int file_ = memfd_create("photofinish", MFD_CLOEXEC);
};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!settings.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : settings) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

/// The child leads a process group of its own, so that one signal ends all that it started.
pid_t spawn(std::vector<std::string>& arguments, std::vector<std::string> environment, int out, int err) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.at(0).c_str(), &files, &attributes,
                                 pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments[0]);
  return child;
}

}  // namespace

ProcessResult run_process(std::vector<std::string> arguments, double time_limit_s,
                          const std::map<std::string, std::string>& settings) {
  const Capture out;
  const Capture err;
  const pid_t child = spawn(arguments, environment_with(settings), out.file(), err.file());
  const double deadline_ns = wall_ns() + time_limit_s * 1e9;
  int status = 0;
  bool timed_out = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    timed_out = wall_ns() > deadline_ns;
    if (timed_out || interrupted()) kill(-child, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  throw_if_interrupted();
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), timed_out, out.text(),
          err.text()};
}

}  // namespace photofinish
