#include "app/cli/run_reporter.hpp"

#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/record/gate.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

bool has_failed(const VariantResult& variant) {
  return variant.status == Status::wrong || variant.status == Status::failed ||
         (variant.timing && variant.timing->impossible == true);
}

int exit_status(const Record& record, const std::set<std::string>& named) {
  // For each named variant; none once it has run.
  std::map<std::string, std::optional<std::string>> obstacles;
  for (const CaseResult& result : record.cases) {
    for (const VariantResult& variant : result.variants) {
      if (variant.old == true) continue;
      if (has_failed(variant)) return exit_failed;
      if (!named.contains(variant.name)) continue;
      auto& obstacle = obstacles.try_emplace(variant.name, variant.reason).first->second;
      if (variant.status == Status::ok || variant.skip == Skip::profiled) obstacle.reset();
    }
  }
  for (const auto& [name, obstacle] : obstacles) {
    if (obstacle) refuse_variant(name, *obstacle);
  }
  if (!record.against || !record.against->limit_percent) return exit_done;
  const Gate gate = gate_of(record);
  if (gate == Gate::undecided) return exit_unknown;
  return gate == Gate::slower ? exit_failed : exit_done;
}

}  // namespace

void refuse_variant(const std::string& name, const std::string& reason) {
  throw UsageError(fmt::format("{} could run in no case: {}", name, reason));
}

int RunReporter::record(const std::function<void()>& race) {
  try {
    race();
  } catch (...) {
    planning_.clear();
    if (reporter_) reporter_->close(false);
    throw;
  }
  return exit_status(reporter_->close(true), named_);
}

void RunReporter::progress(std::string_view activity) {
  (reporter_ ? reporter_->progress() : planning_).show(activity);
}

void RunReporter::expect(double time_left_ns) {
  if (reporter_) reporter_->progress().expect(time_left_ns);
}

void RunReporter::notice(const std::string& text) {
  planning_.clear();
  std::fputs(text.c_str(), stderr);
}

void RunReporter::opened(const Record& head, std::size_t cases, const std::set<std::string>& named) {
  planning_.clear();
  machine_ = head.machine;
  named_ = named;
  reporter_ = std::make_unique<Reporter>(head, machine_, outputs_, cases);
}

void RunReporter::finished(const CaseResult& result, const Machine& machine, bool ends_sweep) {
  // A worker that took over from another may not have had to measure both sides.
  if (machine.cpu.peaks) machine_.cpu.peaks = machine.cpu.peaks;
  if (machine_.gpu && machine.gpu && machine.gpu->peaks) machine_.gpu->peaks = machine.gpu->peaks;
  reporter_->add(result, ends_sweep);
}

}  // namespace photofinish
