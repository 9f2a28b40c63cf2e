#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <reproc++/reproc.hpp>
#include <system_error>

#include "app/support/child_process.hpp"
#include "app/support/process.hpp"

namespace photofinish {

struct ChildProcess::Running {
  reproc::process process;
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& environment, int out, int err)
    : running_(std::make_unique<Running>()) {
  const std::vector<char*> entries = c_strings(environment);
  reproc::options options;
  options.env.behavior = reproc::env::empty;
  options.env.extra = entries.data();
  options.redirect.in.type = reproc::redirect::discard;
  options.redirect.out.handle = out;
  if (err == STDERR_FILENO) {
    options.redirect.err.type = reproc::redirect::parent;
  } else {
    options.redirect.err.handle = err;
  }
  options.stop = {{reproc::stop::kill, reproc::infinite}, {}, {}};

  // reproc closes every file number up to the limit, and gives up where that is huge, as it is in some
  // containers.
  static std::mutex limit_mutex;
  const std::scoped_lock lock(limit_mutex);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit fewer{std::min<rlim_t>(files.rlim_cur, 65536), files.rlim_max};
  setrlimit(RLIMIT_NOFILE, &fewer);
  const std::error_code error = running_->process.start(arguments, options);
  setrlimit(RLIMIT_NOFILE, &files);
  if (error) throw std::system_error(error, arguments.at(0));
}

ChildProcess::~ChildProcess() = default;

std::optional<int> ChildProcess::wait(std::chrono::milliseconds longest) {
  const auto [status, error] = running_->process.wait(reproc::milliseconds(longest.count()));
  if (error == std::errc::timed_out || error == std::errc::interrupted) return std::nullopt;
  if (error) throw std::system_error(error, "waiting for a child process");
  return status;
}

}  // namespace photofinish
