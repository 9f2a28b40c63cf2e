#include "app/cli/against.hpp"

#include <algorithm>
#include <filesystem>

#include "app/cli/choose_workloads.hpp"
#include "app/record/params.hpp"
#include "app/user/python/interpreter.hpp"
#include "app/user/workload_file.hpp"

namespace photofinish {
namespace {

constexpr std::string_view old_ending = "@old";

bool has_same_buffers(const DeclaredCase& first, const DeclaredCase& second) {
  return std::ranges::equal(
      first.buffers, second.buffers, [](const BufferSpec& one, const BufferSpec& other) {
        return one.role == other.role && one.element == other.element && one.bytes() == other.bytes();
      });
}

/// The same job, whatever defaults the older file has.
DeclaredCase declare_alike(const Workload& older, const DeclaredCase& declared, const GivenParams& params) {
  Request request{.seed = declared.seed};
  if (!declared.size.empty()) request.size = declared.size;
  for (const auto& [name, given] : params) {
    for (const std::string& value : given.values) {
      if (declared.file_names.contains(name) && declared.file_names.at(name) == name_in_results(value))
        request.params[name] = value;
    }
  }
  for (const detail::ParamSpec& param : declared.param_specs) {
    if (param.kind != detail::ParamKind::file && declared.params.values.contains(param.name))
      request.params[param.name] = param_text(declared.params, param.name);
  }
  return declare(older, request);
}

void add_variants_of(const DeclaredCase& older, DeclaredCase& declared) {
  const bool same_job = has_same_buffers(older, declared);
  for (detail::VariantSpec variant : older.variants) {
    variant.name += old_ending;
    variant.set_up = [same_job, scratch_bytes = older.scratch_bytes, set_up = variant.set_up](Setup& setup) {
      if (!same_job) throw Unavailable("the older code declares other buffers, so it cannot do this job");
      setup.prepared.scratch_bytes = scratch_bytes;
      return set_up(setup);
    };
    declared.variants.push_back(std::move(variant));
  }
}

}  // namespace

void add_older_kernels(const RunOptions& options, user::KernelRequest& request) {
  for (user::KernelSource source : std::vector(request.sources)) {
    if (!options.older.contains(source.path)) continue;
    source.path = options.older.at(source.path);
    source.kernel += old_ending;
    source.old = true;
    request.sources.push_back(std::move(source));
  }
}

void add_older_variants(const RunOptions& options, std::vector<DeclaredCase>& cases, user::Compiler& compiler,
                        Observer& observer) {
  if (options.older.empty() || (options.kernels.any() && !has_python_job(options))) return;
  const auto older_self = [&](const std::string& file) {
    return options.older.contains(file) ? options.older.at(file) : file;
  };
  for (const std::string& file : options.names) {
    if (!options.older.contains(file) && !options.kernels.any()) continue;
    observer.progress("building the older " + file);
    Workload older;
    if (user::is_python_file(file)) {
      user::PythonJob job = python_job(older_self(file), options);
      std::ranges::transform(job.solutions, job.solutions.begin(), older_self);
      older = user::python_workload(job, observer);
    } else {
      older = user::load_workload(older_self(file), compiler, observer, true);
    }
    for (DeclaredCase& declared : cases) {
      if (declared.workload != std::filesystem::path(file).stem()) continue;
      const DeadlineScope watched(observer, {user::declaring_limit_s});
      add_variants_of(declare_alike(older, declared, options.params), declared);
    }
  }
}

std::string without_old(const std::string& name) {
  return name.ends_with(old_ending) ? name.substr(0, name.size() - old_ending.size()) : name;
}

void pair_rows(const RunOptions& options, const DeclaredCase& declared, std::vector<Variant>& rows) {
  if (!options.against) return;
  for (Variant& row : rows) {
    if (options.kernels.any() && !has_python_job(options) ? !row.kernel : !declared.users_code) continue;
    row.old = row.name != without_old(row.name);
    // With --block there are several of a name. Otherwise, the block may be the very thing that has changed.
    const bool several = std::ranges::count(rows, row.name, &Variant::name) > 1;
    row.pair = without_old(row.name) + (several ? " " + row.blank_result().block.value_or("") : "");
  }
  const std::vector<Variant> all = rows;
  std::erase_if(rows, [&](const Variant& row) {
    return row.old && std::ranges::count(all, row.pair, &Variant::pair) < 2;
  });
}

}  // namespace photofinish
