// As the process ends, a thread of ours waits for the GPU and fetches its last times. The ending thread
// cannot: it may be in a signal handler, and must be able to give up on a kernel that never ends.
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "app/check/recorder/gpu/cupti.hpp"

namespace photofinish::check::recorder {
namespace {

constexpr int longest_wait_s = 5;

std::array<std::atomic<CUcontext>, 64> contexts;
sem_t asked, fetched;
std::atomic<pid_t> watched_process;  // The child of a fork() has no such thread.

void* fetch_when_asked(void* /*unused*/) {
  this_thread.muted = true;
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto set_current = reinterpret_cast<CUresult (*)(CUcontext)>(dlsym(driver, "cuCtxSetCurrent"));
  const auto synchronize = reinterpret_cast<CUresult (*)()>(dlsym(driver, "cuCtxSynchronize"));
  for (;; sem_post(&fetched)) {
    while (sem_wait(&asked) != 0) {
    }
    CUPTI(cuptiActivityFlushAll)(0);  // Finished work first, in case the rest hangs.
    for (CUcontext context : contexts) {
      if (context != nullptr && set_current(context) == CUDA_SUCCESS) synchronize();
    }
    CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    log_event({.kind = Event::Kind::fetched, .start_ns = now_ns()});
  }
}

void fetch_last_times() {
  if (watched_process != getpid()) return;
  const std::int64_t start_ns = now_ns();
  timespec deadline{};
  real_clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += longest_wait_s;
  sem_post(&asked);
  while (sem_timedwait(&fetched, &deadline) != 0) {
    if (errno == EINTR) continue;
    watched_process = 0;
    break;
  }
  log_event({.kind = Event::Kind::watching, .start_ns = start_ns, .end_ns = now_ns()});
}

void fetch_and_die(int signal) {
  fetch_last_times();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void note_context(CUcontext context, bool exists) {
  // Registered this late, it runs before CUDA's runtime takes the context down.
  if (exists) std::atexit(fetch_last_times);
  for (auto& place : contexts) {
    CUcontext expected = exists ? nullptr : context;
    if (place.compare_exchange_strong(expected, exists ? context : nullptr)) return;
  }
}

void watch_for_the_end() {
  sem_init(&asked, 0, 0);
  sem_init(&fetched, 0, 0);
  // A new thread inherits the blocked signals, and ours must take none of the program's.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, fetch_when_asked, nullptr) == 0) watched_process = getpid();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  for (const int signal :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPIPE}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(signal, fetch_and_die);
  }
}

/// On Ctrl-C, Python exits without running C handlers, so data/sitecustomize.py calls this.
PHOTOFINISH_EXPORT void photofinish_finish() { fetch_last_times(); }

PHOTOFINISH_EXPORT void watched_exit(int status) asm("_exit");
void watched_exit(int status) {
  fetch_last_times();
  syscall(SYS_exit_group, status);
}

}  // namespace photofinish::check::recorder
