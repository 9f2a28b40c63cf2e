#include "app/cli/run_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/gpu/profiler.hpp"
#include "app/machine/host.hpp"
#include "app/measure/ceilings.hpp"
#include "app/measure/suspicions.hpp"
#include "app/support/files.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

/// The variant's name, and its block if it races with several.
std::string file_stem(const std::string& name, const std::string& block, const std::vector<Entry>& entries) {
  const auto rows = std::ranges::count(entries, name, [](const Entry& entry) { return entry.info.name; });
  return rows > 1 ? name + "-" + block : name;
}

/// The job's variants as the entries ask for them.
std::vector<Variant> line_up(const PlannedCase& planned, const LoadedCase& loaded, user::Screening screening,
                             const std::optional<std::filesystem::path>& folder) {
  std::vector<Variant> variants;
  for (const Entry& entry : planned.entries) {
    if (!entry.build) {
      Variant& variant = variants.emplace_back(loaded.job.variants.at(entry.variant));
      variant.name = entry.info.name;
      variant.block = entry.info.block;
      variant.named = entry.named;
      continue;
    }
    const Block block = entry.info.block.value();
    if (folder)
      screening.save_stem =
          *folder / file_stem(entry.info.name, fmt::format("{}x{}", block.x, block.y), planned.entries);
    Variant& variant = variants.emplace_back(
        user::kernel_variant(entry.info, *entry.build, planned.details.form, loaded, screening));
    variant.arithmetic = loaded.job.variants.front().arithmetic;  // That of the plain variants.
  }
  return variants;
}

/// What is still needed of a job once its inputs are gone.
struct Remains {
  Work work;
  std::vector<Arithmetic> arithmetic;  ///< Of each variant.
  std::optional<Thumbnails> thumbnails;
  std::optional<std::string> reference_hash;
};

RaceResult load_and_race(const PlannedCase& planned, const Conditions& conditions, OpenMachine& machine,
                         Spectator spectator, const std::optional<std::string>& save_under,
                         Remains& remains) {
  LoadedCase loaded = planned.details.load();
  remains.work = loaded.job.work;
  if (loaded.thumbnails) remains.thumbnails = loaded.thumbnails();
  remains.reference_hash = loaded.reference_hash;
  std::optional<std::filesystem::path> folder;
  if (save_under) {
    folder = std::filesystem::path(*save_under) / (planned.workload + "-" + planned.details.params.size);
    require_folder(*folder);
    loaded.save_inputs(*folder);
    spectator.output = [&, own = *folder](const VariantResult& variant, ConstBytes output) {
      loaded.save_output(own / file_stem(variant.name, variant.block.value_or(""), planned.entries), output);
    };
  }
  const std::optional<GpuInfo>& gpu = machine.description().gpu;
  loaded.job.variants =
      line_up(planned, loaded, {gpu ? gpu->device : 0, conditions.stopping.budget_ns}, folder);
  for (const Variant& variant : loaded.job.variants) remains.arithmetic.push_back(variant.arithmetic);
  return race(loaded.job, machine.sides(), conditions, spectator);
}

void add_ceilings(CaseResult& result, const Remains& remains, OpenMachine& machine) {
  result.work = remains.work;
  for (std::size_t i = 0; i < result.variants.size(); ++i) {
    VariantResult& variant = result.variants[i];
    if (!variant.timing) continue;
    std::optional<Estimate>& copy_ns =
        variant.side == Processor::cpu ? result.cpu_copy_ns : result.gpu_copy_ns;
    if (!copy_ns)
      copy_ns = measure_copy(*machine.sides().of(variant.side), result.work.bytes, result.params.cache);
    variant.timing->ceiling = ceiling_of(variant.timing->time_ns.median, result.work.flops, copy_ns->median,
                                         machine.peaks(variant.side), remains.arithmetic.at(i));
  }
}

}  // namespace

CaseResult run_case(const PlannedCase& planned, Conditions conditions, OpenMachine& machine,
                    Progress& progress, const std::optional<std::string>& save_under) {
  throw_if_interrupted();
  conditions.baseline = planned.baseline;
  CaseResult result{planned.workload, planned.details.params, planned.details.image, planned.details.taps};
  const std::string title = planned.workload + " " + result.params.size;
  const Spectator spectator{[&](std::string_view activity, double done) {
    progress.show(fmt::format("{}: {}", title, activity), done);
  }};
  spectator.progress("making the inputs", 0);

  const double start_ns = wall_ns();
  const double others_before_ns = busy_core_ns() - process_cpu_ns();
  Company company;
  Remains remains;
  in_profiler_range(title, [&] {
    RaceResult raced = load_and_race(planned, conditions, machine, spectator, save_under, remains);
    result.variants = std::move(raced.variants);
    result.transfers = raced.transfers;
    result.thumbnails = remains.thumbnails;
    result.params.reference_hash = remains.reference_hash;
    company.gpu_shared = raced.gpu_shared;
  });
  // The kernel counts in ticks of 10 ms, which says nothing about a very short case.
  company.other_cores =
      (busy_core_ns() - process_cpu_ns() - others_before_ns) / std::max(wall_ns() - start_ns, 1e9);

  spectator.progress("measuring the ceilings", 1);
  add_ceilings(result, remains, machine);
  // A busy moment can make a peak read low. One that a variant has beaten is measured again.
  for (int again = 0; again < 3; ++again) {
    const auto beater = std::ranges::find_if(result.variants, beats_the_peak);
    if (beater == result.variants.end()) break;
    machine.raise_peaks(beater->side);
    add_ceilings(result, remains, machine);
  }
  result.warnings = suspicions(result, machine.description().cpu, company);
  return result;
}

}  // namespace photofinish
