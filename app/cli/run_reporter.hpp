// Keeps the record of `run`, from what the race tells it.
#pragma once

#include "app/cli/reporter.hpp"
#include "app/user/run_listener.hpp"

namespace photofinish {

class RunReporter : public RunListener {
 public:
  explicit RunReporter(const Outputs& outputs) : outputs_(outputs) {}

  /// Lets `race` run, saves what it has finished however it ends, and returns the exit status.
  int record(const std::function<void()>& race);

  void progress(std::string_view activity) override;
  void expect(double time_left_ns) override;
  void notice(const std::string& text) override;
  void opened(const Record& head, std::size_t cases, const std::set<std::string>& named) override;
  void finished(const CaseResult& result, const Machine& machine, bool ends_sweep) override;

 private:
  const Outputs& outputs_;
  Progress planning_{0};
  Machine machine_;
  std::set<std::string> named_;
  std::unique_ptr<Reporter> reporter_;
};

/// For a variant that the user named.
[[noreturn]] void refuse_variant(const std::string& name, const std::string& reason);

}  // namespace photofinish
