#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "app/cli/choose_workloads.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/file_lists.hpp"
#include "app/cli/plan.hpp"
#include "app/cli/run_reporter.hpp"
#include "app/engine/3_checks/earned_times.hpp"
#include "app/explain/explain_rows.hpp"
#include "app/machine/card.hpp"
#include "app/machine/setup_warnings.hpp"
#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/user/errands.hpp"
#include "app/user/python/interpreter.hpp"
#include "app/user/worker.hpp"

namespace photofinish {
namespace {

/// With only GPU variants and no GPU, making the inputs is pointless, unless to report on a user's kernel.
void require_something_to_run(const std::vector<PlannedCase>& plan, const Sides& sides) {
  const auto worth_it = [](const PlannedCase& each) {
    return each.uses(Processor::cpu) || each.variants.back().kernel;
  };
  if (sides.gpu == nullptr && std::ranges::none_of(plan, worth_it))
    refuse_variant(plan.front().variants.front().name, sides.no_gpu_reason);
}

std::set<std::string> named_variants(const std::vector<PlannedCase>& plan) {
  std::set<std::string> names;
  for (const PlannedCase& planned : plan) {
    for (const Variant& variant : planned.variants) {
      if (variant.named && !variant.old) names.insert(variant.name);
    }
  }
  return names;
}

bool races_openblas(const std::vector<PlannedCase>& plan) {
  return std::ranges::any_of(plan, [](const PlannedCase& planned) {
    return std::ranges::count(planned.variants, "openblas", &Variant::name) > 0;
  });
}

std::vector<std::string> kernel_paths(const RunOptions& options) {
  std::vector<std::string> paths(options.kernels.files.size());
  std::ranges::transform(options.kernels.files, paths.begin(), &KernelFile::path);
  return paths;
}

bool in_python(const RunOptions& options) {
  return has_python_job(options) || std::ranges::any_of(kernel_paths(options), user::is_python_file);
}

/// What earlier workers have found out.
void apply(const user::Order& order, std::vector<PlannedCase>& plan) {
  for (std::size_t i = order.first_case; i < plan.size(); ++i) {
    plan[i].conditions.resample_inputs = i > order.first_case || !order.failures.contains(resampled_inputs);
    for (Variant& variant : plan[i].variants) {
      if (order.uncapturable.contains(variant.label())) variant.capture = Capture::forbidden;
      if (i == order.first_case && order.failures.contains(variant.label()))
        variant.ending = {Status::failed, order.failures.at(variant.label())};
    }
  }
}

std::optional<Against> against_for_record(const RunOptions& options) {
  if (!options.against) return std::nullopt;
  const std::filesystem::path code = *options.against;
  std::error_code ignored;
  return Against{std::filesystem::is_regular_file(code, ignored) ? code.filename() : code,
                 options.conditions.limit_percent};
}

RunOptions with_files_of(const user::Order& order, RunOptions options) {
  for (auto& [name, param] : options.params) {
    for (std::string& value : param.values) {
      if (order.copies.contains(value)) value = order.copies.at(value);
    }
  }
  options.older = order.older;
  if (in_python(options)) user::ask_python("use_older_code", {{"older", order.older}});
  return options;
}

/// Counts the accesses of these rows in another process. A worker asks its supervisor to start that.
explain::CountingResult count_rows(const RunOptions& options, const user::RunErrand& run_errand,
                                   explain::CountingProcesses& counting, const std::string& rows) {
  if (run_errand) {
    const nlohmann::json answer = run_errand(user::Errand::count, rows);
    user::require_success(answer);
    return {answer.at("folder"), answer.at("failure")};
  }
  std::vector<std::string> command = options.arguments;
  command.insert(command.begin(), this_program);
  return counting.run(command, {}, rows);
}

void plan_and_race(const RunOptions& options, const std::filesystem::path& build_folder,
                   const user::Order& order, RunListener& listener) {
  explain::CountingProcesses counting;
  OpenMachine machine(options.machine.threads, options.machine.device, false);
  std::vector<PlannedCase> plan = make_plan(options, build_folder, machine, listener);
  require_something_to_run(plan, machine.sides());
  apply(order, plan);

  const Conditions& conditions = plan.front().conditions;
  listener.opened({.profiled = conditions.profile,
                   .ranked = options.kernels.keep_going ? std::optional(true) : std::nullopt,
                   .against = against_for_record(options),
                   .seed = conditions.seed,
                   .machine = machine.description(),
                   .warnings = setup_warnings(machine.description(), races_openblas(plan))},
                  plan.size(), named_variants(plan));
  for (std::size_t i = order.first_case; i < plan.size(); ++i) {
    const PlannedCase planned = std::move(plan[i]);  // Frees what its variants capture, after this case.
    CaseResult result = run_case(planned, machine, listener);
    explain::explain_rows(
        result, planned, i, options.explain,
        std::bind_front(count_rows, std::cref(options), listener.errands(), std::ref(counting)), machine,
        listener);
    listener.finished(result, machine.description(),
                      i + 1 == plan.size() || plan[i + 1].declared.workload != result.workload);
  }
}

/// For the process that counts accesses. All that it needs has been built and tried already.
class SilentListener : public RunListener {
 public:
  explicit SilentListener(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void notice(const std::string& /*text*/) override {}
  void opened(const Record& /*head*/, std::size_t /*cases*/,
              const std::set<std::string>& /*named*/) override {}
  void finished(const CaseResult& /*result*/, const Machine& /*machine*/, bool /*ends_sweep*/) override {}
  user::RunErrand errands() override {
    return [this](user::Errand errand, const nlohmann::json& request) {
      return user::ask_for(errand, request, folder_,
                           [](const std::string&) { throw UsageError("the plan has changed"); });
    };
  }

 private:
  std::filesystem::path folder_;
};

/// None, unless the run has a kernel file, whose code is confined.
std::optional<std::vector<std::filesystem::path>> writable_folders(const RunOptions& options,
                                                                   const std::filesystem::path& folder) {
  if (!options.kernels.any()) return std::nullopt;
  std::vector<std::filesystem::path> folders;
  if (const auto& saved = options.outputs.save_folder) require_folder(folders.emplace_back(*saved));
  if (in_python(options))
    folders.push_back(user::use_own_python_caches(kernel_paths(options), user::scratch_in(folder)));
  return folders;
}

void plan_and_count(const RunOptions& options, const std::filesystem::path& counts) {
  const std::filesystem::path folder = user::worker_folder().value_or("");
  if (auto writable = writable_folders(options, folder)) {
    writable->push_back(counts);
    user::confine_like_a_worker(folder, *writable);
  }
  if (in_python(options)) {
    std::vector<std::string> files = kernel_paths(options);
    files.insert(files.end(), options.names.begin(), options.names.end());
    std::erase_if(files, std::not_fn(user::is_python_file));
    user::ask_python("import_packages", {{"paths", files}});
  }
  if (!explain::wait_for_rows(counts)) return;
  OpenMachine machine(options.machine.threads, options.machine.device, true);
  SilentListener listener(folder);
  const user::Order order = folder.empty() ? user::Order() : user::read_order(folder);
  explain::call_rows_for_counting(counts, make_plan(with_files_of(order, options), folder, machine, listener),
                                  machine);
  std::_Exit(exit_done);  // The counts are on disk, and Python's packages take a second to unload.
}

}  // namespace

int run_command(const RunOptions& options) {
  if (const auto counts = explain::counting_folder()) {
    plan_and_count(options, *counts);
    return exit_done;
  }
  if (const auto folder = user::worker_folder()) {
    user::work_and_exit(*folder, writable_folders(options, *folder),
                        [&](const user::Order& order, RunListener& listener) {
                          plan_and_race(with_files_of(order, options), *folder, order, listener);
                        });
  }
  const std::vector<std::string> workloads = workload_files(options.names);
  const bool users_code = options.catalogue->users_code || options.kernels.any() || !workloads.empty();
  if (in_python(options) && options.catalogue->users_code)
    throw UsageError("a .py file can only be raced by the program photofinish itself");
  const std::vector<std::string> kernels = kernel_paths(options);
  std::vector<std::string> inputs = workloads;
  std::ranges::move(input_files(options.params), std::back_inserter(inputs));

  std::vector<std::string> not_to_replace = inputs;
  not_to_replace.insert(not_to_replace.end(), kernels.begin(), kernels.end());
  if (options.against) not_to_replace.push_back(*options.against);
  const Outputs outputs(options.outputs, not_to_replace);
  // The first use of the driver after a boot makes its device files, which a confined worker could not.
  if (options.kernels.any() && !std::filesystem::exists("/dev/nvidia-uvm")) gpu::card_count();
  explain::CountingProcesses counting;
  const auto count = [&](const auto& command, const auto& settings, const nlohmann::json& rows) {
    const explain::CountingResult result = counting.run(command, settings, rows);
    return nlohmann::json{{"folder", result.folder}, {"failure", result.failure}};
  };
  RunReporter reporter(outputs);
  return reporter.record([&] {
    if (users_code)
      return user::supervise({options.arguments, inputs, options.build, options.against, in_python(options),
                              kernels.empty() ? workloads : kernels, count,
                              std::bind_front(&explain::CountingProcesses::start, &counting)},
                             reporter);
    plan_and_race(options, {}, {}, reporter);
  });
}

int errand_child_command(const std::vector<std::string>& names) {
  if (names.size() != 1)
    throw UsageError("errand-child is for photofinish's own use; see photofinish run --kernel");
  user::run_errand_child(names[0]);
  return exit_done;
}

}  // namespace photofinish
