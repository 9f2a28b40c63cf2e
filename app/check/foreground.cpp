#include "app/check/foreground.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <atomic>
#include <filesystem>
#include <system_error>

#include "app/machine/host.hpp"
#include "app/support/child_process.hpp"
#include "app/support/interrupt.hpp"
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

ChildProcess start(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                   std::optional<ChildProcess::Outputs> outputs) {
  // Under OMP_PROC_BIND, OpenMP has bound this thread to one core, and the command would inherit that.
  cpu_set_t cores{};
  for (const int core : allowed_cores()) CPU_SET(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
  SignalHandlers::put_back();
  std::signal(SIGCHLD, SIG_DFL);  // While it is ignored, the command's status is lost.
  try {
    return {command, environment, outputs};
  } catch (const std::system_error& error) {
    const bool is_here =
        command.front().find('/') == std::string::npos && std::filesystem::exists(command.front());
    throw UsageError(
        fmt::format("cannot run '{}': {}; {}", command.front(), error.code().message(),
                    is_here ? "write ./ before it" : "name a built program, or python and a script"));
  }
}

}  // namespace

Ending run_in_foreground(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                         std::optional<ChildProcess::Outputs> outputs) {
  ChildProcess child = start(command, environment, outputs);
  SignalHandlers::install();
  const PassedSignals passed(child.id());
  const int status = child.wait();
  return {status, ending_signal};
}

}  // namespace photofinish::check
