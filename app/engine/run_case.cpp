#include "app/engine/run_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/3_checks/no_inputs.hpp"
#include "app/engine/5_results/ceilings.hpp"
#include "app/engine/5_results/pictures.hpp"
#include "app/engine/5_results/saved_files.hpp"
#include "app/engine/5_results/warnings.hpp"
#include "app/engine/frames/frames.hpp"
#include "app/engine/pipelines/pipeline.hpp"
#include "app/engine/variant_run.hpp"
#include "app/machine/host.hpp"
#include "app/machine/profiler.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/muted_stderr.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

CaseResult blank_result(const DeclaredCase& declared) {
  CaseResult result{.workload = declared.workload, .params = declared.params, .work = declared.work()};
  for (const auto& [param, name] : declared.file_names) {
    if (param == "image" || param == "taps") {
      (param == "image" ? result.image : result.taps) = name;
    } else {
      result.params.values[param] = name;
    }
  }
  if (!declared.notes.empty()) result.notes = declared.notes;
  return result;
}

/// The memory that a case takes on each side that it uses.
std::vector<std::pair<const Side*, double>> needs_of(const PlannedCase& planned, const Sides& sides) {
  constexpr double library_bytes = 100e6;
  const DeclaredCase& declared = planned.declared;
  const double buffers = declared.buffer_bytes();
  const double in_place = declared.input_bytes() + declared.output_bytes() - buffers;
  const double arena = buffers + in_place + static_cast<double>(declared.scratch_bytes) +
                       declared.extra_scratch_bytes + library_bytes;
  const bool gpu = sides.gpu != nullptr && planned.uses(Processor::gpu);
  // The inputs and the right answer; for a GPU also a copy to check, a pinned one and a pageable one.
  const double copies = (gpu ? 4 : 1) * (buffers + in_place);
  const double outputs_kept = (declared.users_code ? 3 : 1) * declared.output_bytes();
  // A user's variant is also tried on new inputs, whose reference has buffers of its own.
  const bool has_users_code = std::ranges::any_of(planned.variants, &Variant::users_code);
  const double new_inputs = has_users_code ? 2 * (buffers + in_place) : 0;
  const double host = arena + copies + outputs_kept + new_inputs + declared.extra_reference_bytes;
  if (gpu) return {{sides.gpu, arena}, {sides.cpu, host}};
  return {{sides.cpu, host}};
}

/// Empty unless a stage enlarges its input.
std::string largest_stage_hint(const DeclaredCase& declared) {
  const auto largest = std::ranges::max_element(declared.stages, {}, &DeclaredCase::output_bytes);
  if (largest == declared.stages.end() || (*largest)->output_bytes() <= declared.input_bytes()) return "";
  return fmt::format(", or change stage {}, {}, which makes an image of {}",
                     largest - declared.stages.begin() + 1, (*largest)->workload,
                     format_bytes((*largest)->output_bytes()));
}

/// Each frame of a stream is a case in memory. None if there is no stream.
std::size_t frames_that_fit(const PlannedCase& planned, const Sides& sides) {
  if (!planned.declared.frame_files || planned.conditions.profile) return 0;
  std::size_t count = planned.declared.frame_files->names.size();
  for (const auto& [side, bytes] : needs_of(planned, sides))
    count =
        std::clamp<std::size_t>(side->available_bytes() / static_cast<std::size_t>(1.5 * bytes), 1, count);
  return count;
}

/// Frees the inputs on return, leaving memory to measure the ceilings.
Interference load_and_race(const PlannedCase& planned, const Sides& sides, Observer& observer,
                           CaseResult& result) {
  const DeclaredCase& declared = planned.declared;
  // Covers a user's fill functions and judges. It restarts after each inner deadline.
  const double between_steps_s = long_deadline_s + declared.buffer_bytes() / 1e7;
  const DeadlineScope watched(observer, {declared.users_code ? between_steps_s : 0});
  std::optional<MutedStderr> muted;
  if (declared.decodes) muted.emplace();
  observer.progress(declared.title() + ": making the inputs");
  LoadedCase loaded(declared);
  observer.progress(declared.title() + ": computing the right answer");
  compute_answer(loaded, *sides.cpu, planned.conditions.stopping, observer);
  if (planned.thumbnails) result.thumbnails = thumbnails_of(loaded);
  if (declared.identified_by_answer)
    result.params.values["reference_hash"] = content_hash(loaded.right(declared.first_output()));
  if (const auto& folder = planned.conditions.save_folder) {
    require_folder(*folder);
    save_inputs(*folder, loaded);
  }

  const std::size_t frames = frames_that_fit(planned, sides);
  RaceResult raced =
      frames > 0 ? race_on_frames(loaded, frames, planned.variants, sides, planned.conditions, observer)
                 : race_with_stages(loaded, planned.variants, sides, planned.conditions, observer);
  if (frames > 0) {
    observer.progress(declared.title() + ": timing the decoding");
    result.frames = time_decoding(*declared.frame_files, frames);
  }
  result.variants = std::move(raced.variants);
  result.transfers = raced.transfers;
  result.cpu_yardstick_ns = raced.cpu_yardstick_ns;
  return {.gpu_shared = raced.gpu_shared, .memory_refusal = raced.memory_refusal};
}

}  // namespace

bool PlannedCase::uses(Processor side) const {
  return std::ranges::count(variants, side, &Variant::side) > 0;
}

void require_room(const PlannedCase& planned, const Sides& sides) {
  const DeclaredCase& declared = planned.declared;
  const auto refuse = [&](const std::string& why) {
    throw UsageError(fmt::format("{}: {}; choose a smaller --size{}", declared.title(), why,
                                 largest_stage_hint(declared)));
  };
  for (const auto& [side, needed] : needs_of(planned, sides)) {
    const auto free = static_cast<double>(side->available_bytes());
    if (needed > free)
      refuse(fmt::format("needs {} of {} memory, and {} is free", format_bytes(needed),
                         side == sides.gpu ? "GPU" : "host", format_bytes(free)));
  }
  if (declared.too_large) refuse(*declared.too_large);
}

CaseResult run_case(const PlannedCase& planned, OpenMachine& machine, Observer& observer) {
  throw_if_interrupted();
  CaseResult result = blank_result(planned.declared);
  const double races = planned.declared.stages.empty() && !planned.declared.frame_files ? 1 : 2;
  observer.expect(races * planned.conditions.stopping.spend_ns() + planned.conditions.after_rounds_ns());
  const double start_ns = wall_ns();
  const double others_before_ns = busy_core_ns() - process_cpu_ns();
  Interference interference;
  in_profiler_range(planned.declared.title(),
                    [&] { interference = load_and_race(planned, machine.sides(), observer, result); });
  // Linux counts CPU time in 10 ms ticks, too coarse for a very short case.
  interference.other_cores =
      (busy_core_ns() - process_cpu_ns() - others_before_ns) / std::max(wall_ns() - start_ns, 1e9);

  observer.progress(planned.declared.title() + ": measuring the ceilings");
  add_ceilings(result, planned.declared, planned.variants, planned.conditions.stopping, machine);

  // Speedups may be against a row that now loses its time, so the others then race again.
  for (std::size_t i = 0; i < planned.variants.size(); ++i) {
    const auto ending = unearned_without_inputs(planned.variants[i], result.variants[i], result,
                                                planned.declared, machine.sides(), observer);
    if (!ending) continue;
    PlannedCase again = planned;
    again.variants[i].ending = ending;
    return run_case(again, machine, observer);
  }
  result.warnings = case_warnings(result, machine.description().cpu, interference);
  return result;
}

}  // namespace photofinish
