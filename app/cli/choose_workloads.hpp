// Which workloads a command is about.
#pragma once

#include "app/cli/options.hpp"
#include "app/engine/1_case/declared_case.hpp"
#include "app/engine/observer.hpp"
#include "app/user/compiler.hpp"
#include "app/user/python/python_job.hpp"

namespace photofinish {

struct ChosenWorkload : Workload {
  bool users_code = false;
};

/// Those that are named, with files built and loaded; or else the default race, less any that has none of the
/// --variants.
std::vector<ChosenWorkload> choose_workloads(const RunOptions& options, user::Compiler& compiler,
                                             Observer& observer);

/// Its --kernel files are then part of that workload.
bool has_python_job(const RunOptions& options);
user::PythonJob python_job(const std::string& path, const RunOptions& options);

/// Each of the catalogue's workloads, as it is with no options.
std::vector<DeclaredCase> default_cases(const Catalogue& catalogue);

/// The workloads of these cases, with commas between.
std::string workloads_of(const std::vector<DeclaredCase>& cases);

}  // namespace photofinish
