#include "app/support/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace photofinish {
namespace {

std::atomic<int> received{0};
std::atomic<std::time_t> received_at{0};

// Tools such as timeout(1) signal both the process and its group, so a quick second signal is the same one.
void note_signal(int signal) {
  const std::time_t now = std::time(nullptr);
  if (received.exchange(signal) == 0) {
    received_at = now;
  } else if (received_at != 0 && now - received_at > 1) {
    _exit(Interrupted{signal}.exit_status());
  }
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A reader that goes away, such as head(1), must not cost the files that are still to be written.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
  sigaction(SIGXFSZ, &action, nullptr);  // A write past ulimit -f then fails like any other.
}

bool interrupted() { return received != 0; }

void throw_if_interrupted() {
  if (const int signal = received) throw Interrupted{signal};  // NOLINT(*-exception-baseclass)
}

}  // namespace photofinish
