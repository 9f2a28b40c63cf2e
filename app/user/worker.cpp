#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <mutex>
#include <utility>

#include "app/record/json.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/interrupt.hpp"
#include "app/user/confinement.hpp"
#include "app/user/worker_protocol.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::user {
namespace {

class EventWriter : public RunListener {
 public:
  explicit EventWriter(const std::filesystem::path& folder)
      : folder_(folder), events_(folder / events_file, std::ios::app) {}

  void send(Event event, const auto&... arguments) {
    const std::scoped_lock lock(mutex_);
    events_ << line_of(nlohmann::json::array({event, arguments...})) << std::flush;
  }

  void progress(std::string_view activity) override { send(Event::progress, activity); }
  void expect(double time_left_ns) override { send(Event::expect, time_left_ns); }
  void blame(const std::string& label) override { send(Event::blame, label); }
  void set_deadline(Deadline deadline) override {
    send(Event::set_deadline, deadline.seconds, deadline.capturing);
  }
  void notice(const std::string& text) override { send(Event::notice, text); }

  RunErrand errands() override {
    return [this](Errand errand, const nlohmann::json& request) {
      return ask_for(errand, request, folder_, [&](const std::string& name) { send(Event::errand, name); });
    };
  }

  void card_lost(const std::string& reason) override {
    send(Event::card_lost, reason);
    std::exit(EXIT_FAILURE);
  }

  void opened(const Record& head, std::size_t cases, const std::set<std::string>& named) override {
    send(Event::opened, photofinish::to_json(head), cases, named);
  }

  void finished(const CaseResult& result, const Machine& machine, bool ends_sweep) override {
    send(Event::finished, photofinish::to_json({.machine = machine, .cases = {result}}), ends_sweep);
  }

  /// Both streams are one file, which the supervisor passes on.
  bool printed() override {
    std::cout.flush();
    std::fflush(nullptr);
    const off_t length = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    return std::exchange(seen_, length) != length;
  }

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::ofstream events_;
  off_t seen_ = 0;
};

}  // namespace

std::optional<std::filesystem::path> worker_folder() {
  const std::string folder = environment(folder_variable);
  return folder.empty() ? std::nullopt : std::optional<std::filesystem::path>(folder);
}

Order read_order(const std::filesystem::path& folder) {
  return nlohmann::json::parse(read_file(folder / order_file, 100'000'000)).get<Order>();
}

void confine_like_a_worker(const std::filesystem::path& folder, std::vector<std::filesystem::path> writable) {
  writable.push_back(scratch_in(folder));
  setenv("TMPDIR", scratch_in(folder).c_str(), 1);
  confine_writes(writable);
}

void work_and_exit(const std::filesystem::path& folder,
                   std::optional<std::vector<std::filesystem::path>> writable,
                   const std::function<void(const Order&, RunListener&)>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  unsetenv(folder_variable);
  EventWriter writer(folder);
  try {
    if (writable) confine_like_a_worker(folder, std::move(*writable));
    work(read_order(folder), writer);
    writer.printed();
    writer.send(Event::done);
  } catch (const UsageError& error) {
    writer.printed();
    writer.send(Event::refused, error.what());
  } catch (const std::bad_alloc&) {
    writer.send(Event::refused, out_of_memory);
  } catch (const std::exception& error) {
    writer.send(Event::failed, error.what());
  } catch (const Interrupted&) {
    writer.send(Event::failed, "the process that ran the race was interrupted");
  }
  std::exit(EXIT_SUCCESS);
}

}  // namespace photofinish::user
