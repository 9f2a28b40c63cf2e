#include "app/explain/replayed_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <climits>

namespace photofinish::explain {

ReplayedInput::ReplayedInput() : start_(isatty(STDIN_FILENO) != 0 ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  std::array<int, 2> ends{};
  if (start_ >= 0 || pipe2(ends.data(), O_CLOEXEC) != 0) return;
  original_ = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(ends[0], STDIN_FILENO);
  close(ends[0]);
  thread_ = std::thread(&ReplayedInput::pass_on, this, ends[1]);
}

void ReplayedInput::pass_on(int pipe_in) {
  const auto is_ready = [](int file, short event) {
    pollfd asked{file, event, 0};
    return poll(&asked, 1, 20) > 0;
  };
  std::array<char, PIPE_BUF> bytes{};  // So many fit into a pipe that is ready.
  while (!stopping_ && original_ >= 0) {
    if (!is_ready(pipe_in, POLLOUT) || !is_ready(original_, POLLIN)) continue;
    // A job in the background would be stopped for reading its terminal.
    if (isatty(original_) != 0 && tcgetpgrp(original_) != getpgrp()) break;
    const ssize_t count = read(original_, bytes.data(), bytes.size());
    if (count <= 0 || write(kept_.number(), bytes.data(), count) < 0 ||
        write(pipe_in, bytes.data(), count) < 0)
      break;
  }
  close(pipe_in);
}

void ReplayedInput::stop() {
  if (!thread_.joinable()) return;
  stopping_ = true;
  thread_.join();
  dup2(original_, STDIN_FILENO);
  close(original_);
}

int ReplayedInput::rewound() {
  stop();
  const int file = start_ >= 0 ? STDIN_FILENO : kept_.number();
  lseek(file, std::max<off_t>(start_, 0), SEEK_SET);
  return file;
}

}  // namespace photofinish::explain
