#include "app/cli/choose_workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/values.hpp"
#include "app/support/text.hpp"
#include "app/user/python/interpreter.hpp"
#include "app/user/workload_file.hpp"

namespace photofinish {
namespace {

std::vector<ChosenWorkload> default_race(const RunOptions& options) {
  const Catalogue& catalogue = *options.catalogue;
  std::vector<ChosenWorkload> all;
  for (const Workload& workload : std::span(catalogue.workloads).first(catalogue.default_race))
    all.push_back({workload, catalogue.users_code});
  if (options.variants.empty() || catalogue.users_code) return all;

  std::vector<ChosenWorkload> some;
  std::ranges::copy_if(all, std::back_inserter(some), [&](const Workload& workload) {
    return std::ranges::any_of(declare(workload, {}).variants, [&](const auto& variant) {
      return std::ranges::count(options.variants, variant.name) > 0 ||
             (workload.name == "matmul" && std::ranges::count(options.variants, "ladder") > 0);
    });
  });
  return some.empty() || options.kernels.any() ? all : some;
}

/// A user's function may hang while it declares its case.
std::vector<ChosenWorkload> with_deadlines(std::vector<ChosenWorkload> workloads, Observer& observer) {
  for (ChosenWorkload& workload : workloads) {
    if (!workload.users_code) continue;
    workload.declare = [&observer, declare = workload.declare](Case& c) {
      const DeadlineScope watched(observer, {user::declaring_limit_s});
      declare(c);
    };
  }
  return workloads;
}

}  // namespace

std::vector<ChosenWorkload> choose_workloads(const RunOptions& options, user::Compiler& compiler,
                                             Observer& observer) {
  if (options.names.empty()) return with_deadlines(default_race(options), observer);
  const Catalogue& catalogue = *options.catalogue;
  std::vector<std::string> known;
  known.reserve(catalogue.workloads.size());
  for (const Workload& workload : catalogue.workloads) known.push_back(workload.name);

  // All names are checked before the first file is built.
  std::vector<std::string> names;
  std::map<std::string, std::string> by_workload;
  for (const std::string& name : options.names) {
    const bool file = user::is_workload_file(name);
    file ? user::require_source_text(name) : require_known("workload", name, known);
    const auto [taken, fresh] =
        by_workload.emplace(file ? std::filesystem::path(name).stem().string() : name, name);
    if (taken->second != name)
      throw UsageError(
          fmt::format("{} and {} would both race as '{}'; rename a file", taken->second, name, taken->first));
    if (fresh) names.push_back(name);
  }
  std::vector<ChosenWorkload> chosen;
  for (const std::string& name : names) {
    if (user::is_python_file(name)) {
      chosen.push_back({user::python_workload(python_job(name, options), observer), true});
    } else if (user::is_workload_file(name)) {
      observer.progress("building " + name);
      chosen.push_back({user::load_workload(name, compiler, observer), true});
    } else {
      chosen.push_back(
          {*std::ranges::find(catalogue.workloads, name, &Workload::name), catalogue.users_code});
    }
  }
  return with_deadlines(chosen, observer);
}

bool has_python_job(const RunOptions& options) {
  return std::ranges::any_of(options.names, user::is_python_file);
}

user::PythonJob python_job(const std::string& path, const RunOptions& options) {
  const KernelOptions& kernels = options.kernels;
  user::PythonJob job{path};
  for (const KernelFile& file : kernels.files) {
    if (!user::is_python_file(file.path) || !kernels.entries.empty() || !kernels.calls.empty() ||
        !kernels.tuning.empty())
      throw UsageError(
          "with a job in Python, --kernel names a .py file that has a class ModelNew, and takes no --entry, "
          "--call or --tune");
    user::require_source_text(file.path);
    job.solutions.push_back(file.path);
  }
  if (kernels.tolerance) job.tolerance = parse_real("--tolerance", *kernels.tolerance, 0, 0.5);
  return job;
}

std::vector<DeclaredCase> default_cases(const Catalogue& catalogue) {
  std::vector<DeclaredCase> cases;
  cases.reserve(catalogue.workloads.size());
  for (const Workload& workload : catalogue.workloads) cases.push_back(declare(workload, {}));
  return cases;
}

std::string workloads_of(const std::vector<DeclaredCase>& cases) {
  std::vector<std::string> names;
  for (const DeclaredCase& each : cases) {
    if (names.empty() || names.back() != each.workload) names.push_back(each.workload);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace photofinish
