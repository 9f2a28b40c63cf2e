#include "app/cli/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/against.hpp"
#include "app/cli/choose_cases.hpp"
#include "app/cli/choose_variants.hpp"
#include "app/cli/file_lists.hpp"
#include "app/cli/kernel_options.hpp"
#include "app/engine/5_results/saved_files.hpp"
#include "app/engine/pipelines/pipeline.hpp"
#include "app/record/params.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

namespace fs = std::filesystem;

/// The --kernel is for a pipeline's stage `custom`, and so joins every row that it has.
void build_custom_stages(const RunOptions& options, std::vector<DeclaredCase>& cases,
                         const auto& build_kernels) {
  for (DeclaredCase& declared : cases) {
    for (const auto& stage : declared.stages) {
      if (stage->can_be_checked()) continue;
      if (!options.kernels.any())
        throw UsageError(
            "the stage custom needs --kernel; photofinish template custom prints a file to start from");
      std::vector<DeclaredCase> alone{*stage};
      const std::vector<Variant> rows = build_kernels(alone).front();
      if (rows.size() != 1 || rows[0].ending || rows[0].buffer_layout != BufferLayout())
        throw UsageError("the stage custom takes one kernel, which holds pixels as the pipeline does");
      *stage = alone.front();
      stage->variants.push_back(rows[0]);
      declared.users_code = declared.identified_by_answer = true;
    }
  }
}

Conditions conditions_for(const RunOptions& options) {
  Conditions conditions = options.conditions;
  if (options.max_time_s) conditions.stopping.budget_ns = *options.max_time_s * 1e9;
  // A gate keeps most of its time for further rounds, in case it needs them.
  if (options.max_time_s && conditions.limit_percent) conditions.stopping.share = 0.25;
  conditions.host_memory = options.routes.front();
  conditions.more_routes.assign(options.routes.begin() + 1, options.routes.end());
  return conditions;
}

/// What the cases say of their inputs, each thing once.
void pass_on_notes(const std::vector<DeclaredCase>& cases, RunListener& listener) {
  std::map<std::string, std::vector<DeclaredCase>> by_note;
  for (const DeclaredCase& each : cases) {
    for (const std::string& note : each.notes) by_note[note].emplace_back().workload = each.workload;
  }
  for (const auto& [note, own] : by_note) {
    const std::string which = workloads_of(own) == workloads_of(cases) ? "" : " for " + workloads_of(own);
    listener.notice(fmt::format("photofinish: {}\n", printable(note + which)));
  }
}

void require_rows(const RunOptions& options, std::vector<PlannedCase>& plan) {
  for (const PlannedCase& planned : plan) {
    const auto sibling_has_rows = [&](const PlannedCase& other) {
      return other.declared.workload == planned.declared.workload && !other.variants.empty();
    };
    if (!planned.variants.empty() || std::ranges::any_of(plan, sibling_has_rows)) continue;
    if (options.variants.empty())
      throw UsageError(fmt::format("{} has no variant; declare a c.reference(), c.cpu() or c.gpu()",
                                   planned.declared.workload));
    if (!options.names.empty())
      throw UsageError(
          fmt::format("{} has none of those --variants; see photofinish list", planned.declared.workload));
  }
  std::erase_if(plan, [](const PlannedCase& planned) { return planned.variants.empty(); });
  const auto takes_block = [](const PlannedCase& planned) {
    return std::ranges::any_of(planned.variants,
                               [](const Variant& variant) { return variant.block.has_value(); });
  };
  if (!options.blocks.empty() && std::ranges::none_of(plan, takes_block)) {
    throw UsageError(
        "--block applies to none of these variants; leave it out, or add one that has a block, such as "
        "gpu-naive");
  }
}

/// A case's folder is named after all that sets it apart from the others.
void choose_save_folders(const GivenParams& given, const fs::path& under, std::vector<PlannedCase>& plan) {
  const std::vector<std::string> inputs = input_files(given);
  for (PlannedCase& planned : plan) {
    const DeclaredCase& declared = planned.declared;
    std::string name = declared.workload + "-" + declared.params.size;
    for (const auto& [param, typed] : given) {
      const std::string value = declared.file_names.contains(param) ? declared.file_names.at(param)
                                                                    : param_text(declared.params, param);
      if (typed.values.size() > 1 && !value.empty()) name += fmt::format("-{}={}", param, value);
    }
    const fs::path& folder = planned.conditions.save_folder.emplace(under / as_file_name(name));
    for (const fs::path& saved : files_to_save(folder, declared, planned.variants)) {
      std::error_code ignored;
      if (fs::exists(saved, ignored) && std::ranges::any_of(inputs, [&](const std::string& input) {
            return fs::equivalent(input, saved, ignored);
          }))
        throw UsageError(
            fmt::format("--save-output would replace the input '{}'; choose another folder", saved.string()));
    }
  }
  require_folder(under);
}

std::vector<PlannedCase> plan_cases(const RunOptions& options, user::Compiler& compiler, OpenMachine& machine,
                                    const fs::path& folder, RunListener& listener) {
  const Conditions conditions = conditions_for(options);
  const std::vector<ChosenWorkload> workloads = choose_workloads(options, compiler, listener);
  listener.progress("declaring the cases");
  std::vector<DeclaredCase> cases = choose_cases(options, workloads);

  build_custom_stages(options, cases, [&](std::vector<DeclaredCase>& stage) {
    return user::kernel_rows(kernel_request(options, stage), stage, compiler, machine, listener, folder);
  });
  const bool kernel_is_a_stage = !cases.front().stages.empty() && cases.front().users_code;
  if (kernel_is_a_stage && options.against)
    throw UsageError("--against is not for a stage; race the kernel by itself, with: run custom");
  add_older_variants(options, cases, compiler, listener);
  user::KernelRequest request = kernel_is_a_stage ? user::KernelRequest() : kernel_request(options, cases);
  add_older_kernels(options, request);
  const VariantChoice choice(options, request);
  // A mistyped name is refused before the long work, unless that may yet bring it.
  if (cases.front().can_be_checked()) choice.require_names_in(cases);
  if (options.kernels.any() && options.params.contains("image") && !options.params.contains("depth") &&
      !workloads.front().users_code && cases.front().params.values.contains("depth"))
    listener.notice(
        fmt::format("photofinish: the image races at its own depth, {}; a kernel of bytes needs --depth 8\n",
                    param_text(cases.front().params, "depth")));
  const std::vector<std::vector<Variant>> kernels =
      user::kernel_rows(request, cases, compiler, machine, listener, folder);
  choice.require_names_in(cases);

  std::vector<PlannedCase> plan;
  for (const DeclaredCase& declared : cases) {
    PlannedCase& planned =
        plan.emplace_back(PlannedCase{declared, choice.rows(declared, kernels[plan.size()]), conditions});
    // A user's workload may have read a picture from anywhere.
    planned.thumbnails = options.outputs.thumbnails || !declared.users_code;
    pair_rows(options, declared, planned.variants);
    planned.declared.params.cache = conditions.cache;
    planned.declared.params.host_memory = conditions.host_memory;
    if (std::ranges::count(planned.variants, choice.baseline(), &Variant::name) > 0)
      planned.conditions.baseline = choice.baseline();
  }
  require_rows(options, plan);
  if (const auto& under = options.outputs.save_folder) choose_save_folders(options.params, *under, plan);
  pass_on_notes(cases, listener);
  return plan;
}

}  // namespace

std::vector<PlannedCase> make_plan(const RunOptions& options, const fs::path& build_folder,
                                   OpenMachine& machine, RunListener& listener) {
  user::Compiler compiler(listener.errands(), options.build, machine);
  std::vector<PlannedCase> plan;
  try {
    plan = plan_cases(options, compiler, machine, build_folder, listener);
  } catch (const user::CompileError& error) {
    listener.notice(error.messages);
    if (error.first_error().starts_with("--call") &&
        error.first_error().find("unsigned char *") != std::string::npos && !options.kernels.settings.pixels)
      throw UsageError("--call does not compile; if the kernel's pixels are not unsigned char, give --pixel");
    throw;
  }
  for (const std::string& warning : compiler.warnings()) {
    if (!options.kernels.keep_going) listener.notice(warning);
  }
  if (std::ranges::any_of(plan, [](const PlannedCase& each) { return each.uses(Processor::gpu); }))
    machine.open_gpu();
  for (const PlannedCase& planned : plan) require_room(planned, machine.sides());
  return plan;
}

}  // namespace photofinish
