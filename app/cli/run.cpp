#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/recorder.hpp"
#include "app/cli/run_case.hpp"

#include "app/cli/kernels.hpp"
#include "app/support/errors.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

[[noreturn]] void refuse_variant(const std::string& name, const std::string& reason) {
  throw UsageError(fmt::format("{} could run in no case: {}", name, reason));
}

/// With only GPU variants and no GPU, making the inputs is pointless, unless to report on a user's kernel.
void require_something_to_run(const Plan& plan, const Sides& sides) {
  if (sides.gpu == nullptr && !plan.cases.front().entries.back().build &&
      std::ranges::none_of(plan.cases, [](const PlannedCase& each) { return each.uses(Processor::cpu); })) {
    refuse_variant(plan.cases.front().entries.front().info.name, sides.no_gpu_reason);
  }
}

int exit_status(const Plan& plan, const Record& record) {
  // For each named variant; none once it has run.
  std::map<std::string, std::optional<std::string>> obstacles;
  for (std::size_t i = 0; i < record.cases.size(); ++i) {
    for (std::size_t row = 0; row < record.cases[i].variants.size(); ++row) {
      const VariantResult& variant = record.cases[i].variants[row];
      if (variant.status == Status::wrong || variant.status == Status::failed) return exit_failed;
      if (!plan.cases[i].entries[row].named) continue;
      auto& obstacle = obstacles.try_emplace(variant.name, variant.reason).first->second;
      if (variant.status == Status::ok || variant.reason == profiled_reason) obstacle.reset();
    }
  }
  for (const auto& [name, obstacle] : obstacles) {
    if (obstacle) refuse_variant(name, *obstacle);
  }
  return exit_done;
}

}  // namespace

int run_command(const Options& options) {
  const Plan plan = make_plan(options);
  const Outputs outputs(options);
  const bool wants_gpu = plan.device || std::ranges::any_of(plan.cases, [](const PlannedCase& each) {
                           return each.uses(Processor::gpu);
                         });
  OpenMachine machine(plan.threads, plan.device, wants_gpu);
  for (const PlannedCase& planned : plan.cases) require_room(planned, machine.sides());
  require_something_to_run(plan, machine.sides());
  const std::optional<std::string> save_under = options.text("--save-output");
  if (save_under) require_folder(*save_under);
  const std::unique_ptr<user::Compiler> built = build_kernels(plan, machine.description());
  for (const std::string& notice : plan.notices) fmt::print(stderr, "photofinish: {}\n", printable(notice));

  Recorder recorder({.profiled = plan.conditions.profile, .seed = plan.conditions.seed}, machine, outputs,
                    plan.cases.size());
  const Record& finished = recorder.fill([&] {
    for (const PlannedCase& planned : plan.cases) {
      const bool ends_sweep =
          &planned == &plan.cases.back() || std::next(&planned)->workload != planned.workload;
      recorder.add(run_case(planned, plan.conditions, machine, recorder.progress(), save_under), ends_sweep);
    }
  });
  return exit_status(plan, finished);
}

int trial_child_command(const Options& options) {
  if (options.names.size() != 1) throw UsageError("trial-child is for photofinish's own use; see --kernel");
  user::run_trial(options.names.front());
  return exit_done;
}

}  // namespace photofinish
