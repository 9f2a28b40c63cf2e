// What a real job adds to a case: a pipeline's stages and a camera's pace, beside its routes and frames.
#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/report/findings/costs.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/verdicts.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// The GPU's time for the first stages has the upload, and a download of what the last of them writes.
std::string where_the_gpu_pays(const CaseResult& result) {
  const std::optional<TimedVariant> cpu = fastest_on(Processor::cpu, result);
  const std::optional<TimedVariant> gpu = featured_gpu(result);
  const std::optional<TimeSplit> split =
      gpu ? time_split(*gpu, result.params.host_memory, result) : std::nullopt;
  if (!cpu || !gpu || !split) return "";
  const std::vector<StageTime> theirs = cpu->timing->stages.value_or(std::vector<StageTime>());
  const std::vector<StageTime> own = gpu->timing->stages.value_or(std::vector<StageTime>());
  if (own.empty() || own.size() != theirs.size()) return "";
  std::size_t first = 0;
  double saved_ns = -split->upload_ns;
  for (std::size_t i = 0; i < own.size(); ++i) {
    saved_ns += theirs[i].time_ns - own[i].time_ns;
    if (!(saved_ns > split->download_ns * own[i].output_bytes / own.back().output_bytes)) first = i + 1;
  }
  const std::string_view memory = name_of(result.params.host_memory);
  if (first == own.size())
    return fmt::format(" The whole chain does not pay for its transfers from {} memory.", memory);
  return fmt::format(" From {} memory, the GPU has made up for its transfers by the end of stage {}, {}.",
                     memory, first + 1, own[first].name);
}

const std::vector<StageTime>& stages_in(const TimedVariant& timed) { return timed.timing->stages.value(); }

double total_of_stages(const TimedVariant& timed) {
  double total_ns = 0;
  for (const StageTime& each : stages_in(timed)) total_ns += each.time_ns;
  return total_ns;
}

double share_of(const StageTime& stage, const TimedVariant& timed) {
  return stage.time_ns / total_of_stages(timed);
}

/// For the fastest variant of each side.
std::string costliest_stages(std::span<const TimedVariant> staged) {
  std::vector<std::string> clauses;
  for (const bool gpu : {true, false}) {
    const auto timed = std::ranges::find(staged, gpu, &TimedVariant::on_gpu);
    if (timed == staged.end()) continue;
    const StageTime& stage = *std::ranges::max_element(stages_in(*timed), {}, &StageTime::time_ns);
    clauses.push_back(
        fmt::format("{} in {} ({})", stage.name, timed->label(), format_share(share_of(stage, *timed))));
  }
  return fmt::format("The costliest is {}.", listed(clauses));
}

JobPart stages_of(const CaseResult& result) {
  std::vector<TimedVariant> staged;
  for (const TimedVariant& timed : fastest_first(result)) {
    const std::size_t count = timed.timing->stages ? stages_in(timed).size() : 0;
    if (count > 0 && (staged.empty() || count == stages_in(staged.front()).size())) staged.push_back(timed);
  }
  if (staged.empty()) return {};
  Grid grid{.header = {"stage, timed alone"}};
  add_variant_columns(grid, staged);
  for (std::size_t i = 0; i < stages_in(staged.front()).size(); ++i) {
    GridRow& row = grid.rows.emplace_back(GridRow{{stages_in(staged.front())[i].name}});
    for (const TimedVariant& timed : staged) {
      const StageTime& stage = stages_in(timed)[i];
      row.cells.push_back(
          fmt::format("{}, {:>4}", format_time(stage.time_ns), format_share(share_of(stage, timed))));
    }
  }
  return {{Paragraph{costliest_stages(staged) + where_the_gpu_pays(result), Tone::plain, "Stages"}}, {grid}};
}

/// The GPU's fused row against the same kernels one by one; and the CPU's, which is no row of its own,
/// against its stages.
JobPart fusing_of(const CaseResult& result) {
  const std::vector<TimedVariant> order = fastest_first(result);
  const auto apart = std::ranges::find(order, "gpu-tuned", &TimedVariant::label);
  std::vector<std::string> sentences;
  for (const TimedVariant& timed : order) {
    if (timed.timing->fused != true) continue;
    if (timed.on_gpu() && apart != order.end())
      sentences.push_back(fmt::format("Against {}, which has a kernel for each stage, {} is {}.",
                                      apart->label(), timed.label(),
                                      speed_phrase(speed_over(timed, *apart))));
    if (timed.timing->stages)
      sentences.push_back(fmt::format("{} fuses too: it takes {}, and its stages, timed alone, {}.",
                                      timed.label(), format_time(timed.time_ns()),
                                      format_time(total_of_stages(timed))));
  }
  if (sentences.empty()) return {};
  return {{Paragraph{fmt::format("{}", fmt::join(sentences, " ")), Tone::plain, "Fusing"}}};
}

/// The names of the variants that are never late, at times, and mostly.
using ByLateness = std::array<std::vector<std::string>, 3>;

std::string who_keeps_up(const ByLateness& variants) {
  const auto& [never, at_times, mostly] = variants;
  std::string text = never.empty() ? "No variant keeps up with every frame"
                                   : fmt::format("{} keep{} up", listed(never), never.size() == 1 ? "s" : "");
  if (!at_times.empty())
    text += fmt::format("; {} {} late at times", listed(at_times), at_times.size() == 1 ? "is" : "are");
  if (!mostly.empty())
    text += fmt::format("; {} fall{} behind", listed(mostly), mostly.size() == 1 ? "s" : "");
  return text;
}

JobPart pace_of(const CaseResult& result) {
  Grid grid{.header = {"paced", "latency", "p99", "worst", "late frames", "CPU time a frame"},
            .minor_columns = {"p99", "CPU time a frame"}};
  ByLateness by_lateness;
  bool few_frames = false;
  double fps = 0;
  for (const TimedVariant& timed : fastest_first(result)) {
    const std::optional<Paced>& paced = timed.timing->paced;
    if (!paced) continue;
    fps = paced->fps;
    // Not by the frames alone: a variant that falls far behind is stopped after a few.
    few_frames |= std::max<std::uint64_t>(paced->frames / result.work.frames.value_or(1), timed.rounds()) <
                  fewest_for_interval;
    const std::size_t lateness =
        paced->late_frames == 0 ? 0 : 1 + static_cast<std::size_t>(paced->latency_ns.median > 1e9 / fps);
    by_lateness.at(lateness).push_back(timed.label());
    grid.rows.push_back(
        {{timed.label(), format_time(paced->latency_ns.median), format_time(paced->latency_ns.p99),
          format_time(paced->latency_ns.max),
          fmt::format("{} of {}", format_count(paced->late_frames), format_count(paced->frames)),
          format_time(paced->cpu_ns)},
         lateness == 0 ? Tone::plain : Tone::caution});
  }
  if (grid.rows.empty()) return {};
  std::string text = fmt::format("At {:g} frames a second, a frame has {}. ", fps, format_time(1e9 / fps));
  text += few_frames ? fmt::format("Who keeps up is undecided: {}", how_to_decide(Doubt::few_rounds))
                     : who_keeps_up(by_lateness);
  if (fastest_on(Processor::gpu, result))
    text += fmt::format(". A GPU's latency includes its transfers from {} memory",
                        name_of(result.params.host_memory));
  if (result.frames) {
    const bool in_time = result.frames->decode_ns.median < 1e9 / fps;
    text += fmt::format(". The frames arrive decoded, {} one thread {} at that pace", in_time ? "as" : "but",
                        in_time ? "could deliver them" : "could not deliver them");
  }
  return {{Paragraph{text + ".", Tone::plain, "Pace"}}, {grid}};
}

}  // namespace

JobPart job_view(const CaseResult& result) {
  JobPart whole;
  for (const JobPart& part : {cameras_view(result), routes_view(result), fusing_of(result), stages_of(result),
                              frames_view(result), pace_of(result)}) {
    append(whole.answer, part.answer);
    append(whole.tables, part.tables);
  }
  return whole;
}

}  // namespace photofinish
