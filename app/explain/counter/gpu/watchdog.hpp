// The patches end a kernel that is out of time, unless it waits without touching memory. This ends that one
// too.
#pragma once

#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <thread>

namespace photofinish::explain::counter {

/// It kills the process unless it is destroyed in time.
class Watchdog {
 public:
  explicit Watchdog(time_t seconds) {
    sem_init(&ended_, 0, 0);
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    thread_ = std::thread([this, deadline] {
      while (sem_timedwait(&ended_, &deadline) != 0) {
        if (errno != EINTR) std::raise(SIGKILL);
      }
    });
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    sem_post(&ended_);
    thread_.join();
    sem_destroy(&ended_);
  }

 private:
  sem_t ended_{};
  std::thread thread_;
};

}  // namespace photofinish::explain::counter
