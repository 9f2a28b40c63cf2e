#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <future>

#include "app/record/json.hpp"
#include "app/support/child_process.hpp"
#include "app/support/files.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/process.hpp"
#include "app/support/temporary.hpp"
#include "app/support/text.hpp"
#include "app/user/older_code.hpp"
#include "app/user/python/interpreter.hpp"
#include "app/user/worker_protocol.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

/// Deadlines count ticks, not wall time, so that a suspended run does not seem to hang.
constexpr std::chrono::milliseconds tick{50};

std::string cause_of(int status) {
  if (status == 128 + SIGKILL) return "it was killed, as happens when memory runs out";
  if (status > 128) return fmt::format("it crashed: {}", strsignal(status - 128));
  return fmt::format("it ended the process, with status {}", status);
}

class Supervisor {
 public:
  Supervisor(const Supervised& run, RunListener& listener)
      : errand_runner_(folder_.path(), run.build), listener_(listener), in_python_(run.in_python) {
    require_folder(scratch_in(folder_.path()));
    command_ = run.arguments;
    command_.insert(command_.begin(), this_program);
    if (run.in_python) command_ = python_worker_command(folder_.path(), run.arguments);
    errand_runner_.count_with([this, count = run.count](const nlohmann::json& request) {
      return count(command_, {{folder_variable, folder_.path()}}, request);
    });
    if (run.in_python && !find_program("nvidia-smi").empty())
      run.prepare_to_count(command_, {{folder_variable, folder_.path()}});
    if (run.against) {
      const OlderCode older =
          find_older_code(*run.against, run.own_code, run.build, folder_.path() / "older");
      order_.older = older.files;
      errand_runner_.add_older(older.build);
    }
    for (const std::string& file : run.files) {
      std::error_code ignored;
      if (!fs::is_fifo(file, ignored) && file != "/dev/stdin" && !file.starts_with("/dev/fd/")) continue;
      const fs::path copy = folder_.path() / std::to_string(order_.copies.size()) / fs::path(file).filename();
      require_folder(copy.parent_path());
      write_file(copy, read_file(file, 100'000'000));
      order_.copies[file] = copy;
    }
  }

  /// Returns whether the run is complete.
  bool run_worker() {
    write_file(folder_.path() / order_file, line_of(order_));
    write_file(folder_.path() / events_file, "");
    now_ = {};
    std::ifstream events(folder_.path() / events_file);
    const MemoryFile printed;
    ChildProcess worker(command_, environment_with({{folder_variable, folder_.path()}}),
                        {{printed.number(), printed.number()}});
    for (;;) {
      const std::optional<int> status = worker.status_after(tick);
      ++now_.ticks;
      forward_output(printed, status.has_value());
      read(events);
      throw_if_interrupted();
      for (auto& [name, errand] : errands_) {
        if (errand.valid() && errand.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
          errand.get();
      }
      if (now_.done && in_python_) {  // Its packages would take seconds to unload.
        forward_output(printed, true);
        return true;
      }
      const bool overdue = now_.deadline.seconds > 0 &&
                           now_.ticks * tick > std::chrono::duration<double>(now_.deadline.seconds);
      if (!status && !overdue) continue;
      if (now_.error) std::rethrow_exception(now_.error);
      if (now_.done) return true;
      record_worker_failure(status ? cause_of(*status) : timeout_message());
      return false;
    }
  }

 private:
  /// What the worker is doing.
  struct State {
    std::string unfinished_line;
    std::string activity = "starting";
    std::string blamed;
    Deadline deadline;
    int ticks = 0;  ///< Since the deadline was set.
    std::optional<std::string> fault;
    std::exception_ptr error;
    bool done = false;
    std::size_t printed_bytes = 0;  ///< Already forwarded.
    int lines_shown = 0;
  };

  /// Forwards the first distinct lines that user code prints, for debugging, and the last, which may say why
  /// it ended.
  void forward_output(const MemoryFile& printed, bool ended) {
    constexpr int most_lines = 60;
    constexpr std::size_t last_bytes = 2000;
    if (ended && now_.lines_shown >= most_lines) {
      now_.printed_bytes = std::max(now_.printed_bytes + last_bytes, printed.size()) - last_bytes;
      now_.lines_shown = most_lines / 2;
    }
    if (now_.lines_shown >= most_lines || now_.printed_bytes == printed.size()) return;
    std::string text = printed.text(now_.printed_bytes);
    if (!ended) text.resize(text.rfind('\n') + 1);
    for (const std::string& line : lines_of(text)) {
      if (now_.lines_shown == most_lines) return;
      now_.printed_bytes += line.size() + 1;
      if (!notices_.insert(line).second) continue;
      listener_.notice(shortened(line, last_bytes) + "\n");
      ++now_.lines_shown;
    }
  }

  void read(std::ifstream& events) {
    events.clear();
    for (std::string part; std::getline(events, part);) {
      now_.unfinished_line += part;
      if (!events.eof()) handle(nlohmann::json::parse(std::exchange(now_.unfinished_line, "")));
    }
  }

  void handle(const nlohmann::json& event) {
    const auto text = [&] { return event.at(1).get<std::string>(); };
    switch (event.at(0).get<Event>()) {
      case Event::progress:
        return listener_.progress(now_.activity = text());
      case Event::expect:
        return listener_.expect(event.at(1));
      case Event::blame:
        now_.blamed = text();
        return;
      case Event::set_deadline:
        return set_deadline({event.at(1), event.at(2)});
      case Event::card_lost:
        now_.fault = text();
        return expect_exit();
      case Event::notice:
        // Each worker makes the same plan, and goes through the same case again.
        if (notices_.insert(text()).second) listener_.notice(text());
        return;
      case Event::errand:
        if (!errands_.contains(text()))
          errands_[text()] =
              std::async(std::launch::async, [this, name = text()] { errand_runner_.answer(name); });
        return;
      case Event::opened:
        if (!std::exchange(opened_, true))
          listener_.opened(photofinish::from_json(text()), event.at(2), event.at(3));
        return;
      case Event::finished:
        return finish_case(photofinish::from_json(text()), event.at(2));
      case Event::refused:
        now_.error = std::make_exception_ptr(UsageError(text()));
        return expect_exit();
      case Event::failed:
        now_.error = std::make_exception_ptr(std::runtime_error(text()));
        return expect_exit();
      case Event::done:
        now_.done = true;
        return expect_exit();
    }
  }

  void set_deadline(Deadline deadline) {
    now_.deadline = deadline;
    now_.ticks = 0;
  }

  /// The user's code may yet hang on its way out.
  void expect_exit() { set_deadline({30}); }

  void finish_case(const Record& record, bool ends_sweep) {
    ++order_.first_case;
    order_.failures.clear();
    listener_.finished(record.cases.at(0), record.machine, ends_sweep);
  }

  [[nodiscard]] std::string timeout_message() const {
    const double seconds = std::ceil(now_.deadline.seconds);
    if (!opened_ && now_.blamed.empty())
      return fmt::format(
          "it did not finish within {} s; look for an endless loop, and leave long work to a fill or a Setup",
          seconds);
    return fmt::format(
        "one call did not finish within {} s; look for an endless loop, or else choose a smaller --size or a "
        "longer --max-time",
        seconds);
  }

  void record_worker_failure(const std::string& cause) {
    if (now_.deadline.capturing && order_.uncapturable.insert(now_.blamed).second) return;
    if (!now_.blamed.empty() && order_.failures.emplace(now_.blamed, now_.fault.value_or(cause)).second)
      return;
    throw UsageError(fmt::format("{}: {}", now_.activity, cause));
  }

  TemporaryFolder folder_;
  std::vector<std::string> command_;
  ErrandRunner errand_runner_;
  std::map<std::string, std::future<void>> errands_;
  RunListener& listener_;
  bool in_python_;
  Order order_;
  State now_;
  bool opened_ = false;
  std::set<std::string> notices_;
};

}  // namespace

void supervise(const Supervised& run, RunListener& listener) {
  Supervisor supervisor(run, listener);
  while (!supervisor.run_worker()) {
  }
}

}  // namespace photofinish::user
