#include "app/check/foreground.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <system_error>

#include "app/machine/host.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/process.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::check {
namespace {

std::atomic<pid_t> running_child;
std::atomic<int> ending_signal;

void pass_on(int signal, siginfo_t* sender, void* /*context*/) {
  if (signal != SIGUSR1 && signal != SIGUSR2) ending_signal = signal;
  // A terminal sends its signals to the command as well.
  if (running_child > 0 && sender->si_code != SI_KERNEL) kill(running_child, signal);
}

class PassedSignals {
 public:
  explicit PassedSignals(pid_t child) {
    running_child = child;
    ending_signal = 0;
    struct sigaction action{};
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
      sigaction(signal, &action, &before_[signal]);
  }
  PassedSignals(const PassedSignals&) = delete;
  PassedSignals& operator=(const PassedSignals&) = delete;
  ~PassedSignals() {
    for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
  }

 private:
  std::map<int, struct sigaction> before_;
};

}  // namespace

Ending run_in_foreground(const std::vector<std::string>& command,
                         const std::vector<std::string>& environment) {
  // Under OMP_PROC_BIND, OpenMP has bound this thread to one core, and the command would inherit that.
  cpu_set_t cores{};
  for (const int core : allowed_cores()) CPU_SET(core, &cores);
  const std::vector<char*> arguments = c_strings(command);
  const std::vector<char*> entries = c_strings(environment);
  std::array<int, 2> refusal{};
  const pid_t child = pipe2(refusal.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "starting the command");
  if (child == 0) {
    SignalHandlers::put_back();
    sched_setaffinity(0, sizeof cores, &cores);
    execvpe(arguments.front(), arguments.data(), entries.data());
    _exit(static_cast<int>(write(refusal[1], &errno, sizeof errno)));
  }

  const PassedSignals passed(child);
  int error = 0;
  int status = 0;
  close(refusal[1]);
  const bool refused = read(refusal[0], &error, sizeof error) > 0;
  close(refusal[0]);
  if (waitpid(child, &status, 0) < 0)
    throw std::system_error(errno, std::generic_category(), "waiting for the command");
  if (refused) {
    const bool is_here =
        command.front().find('/') == std::string::npos && std::filesystem::exists(command.front());
    throw UsageError(
        fmt::format("cannot run '{}': {}; {}", command.front(), std::strerror(error),
                    is_here ? "write ./ before it" : "name a built program, or python and a script"));
  }
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), ending_signal};
}

}  // namespace photofinish::check
