// How many cameras each side can carry at the pace of --fps, and what stops it from carrying more.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/report/findings/costs.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// The GPU's first, and each side's fastest first.
std::vector<TimedVariant> loaded_variants(const CaseResult& result) {
  std::vector<TimedVariant> loaded = fastest_first(result);
  std::erase_if(loaded, [](const TimedVariant& timed) { return !timed.timing->streams; });
  std::ranges::stable_sort(loaded, std::greater(), &TimedVariant::on_gpu);
  return loaded;
}

/// The longest part of a call.
std::string limit_of(const TimedVariant& timed, const CaseResult& result) {
  const double decode_ns = timed.timing->decode_ns.value_or(0);
  const double whole_ns =
      end_to_end_ns(timed, result.params.host_memory).value_or(timed.timing->time_ns).median;
  const std::array<std::pair<double, const char*>, 3> parts{
      {{decode_ns, "decoding"},
       {whole_ns - timed.time_ns(), "the bus"},
       {timed.time_ns() - decode_ns, timed.on_gpu() ? "the kernel" : "the cores"}}};
  return std::ranges::max(parts, {}, [](const auto& part) { return part.first; }).second;
}

std::string count_text(const TimedVariant& timed, const CaseResult& result) {
  const std::uint64_t count = timed.timing->streams.value().count;
  if (count > 0) return format_count(count);
  return result.work.frames ? fmt::format("under {}", *result.work.frames) : "none";
}

const char* sources_of(const CaseResult& result) {
  return result.params.values.contains("channels") ? "cameras" : "streams";
}

double fps_of(const TimedVariant& timed) { return timed.timing->paced.value_or(Paced{}).fps; }

}  // namespace

JobPart cameras_view(const CaseResult& result) {
  const std::vector<TimedVariant> loaded = loaded_variants(result);
  if (loaded.empty()) return {};
  Grid grid{.header = {"at full load", sources_of(result), "limit", "latency", "late frames"}};
  std::vector<std::string> clauses;
  for (const TimedVariant& timed : loaded) {
    clauses.push_back(fmt::format("{} {}{}, limited by {}", timed.label(), clauses.empty() ? "carries " : "",
                                  count_text(timed, result), limit_of(timed, result)));
    if (const std::optional<Paced>& paced = timed.timing->streams.value().paced)
      grid.rows.push_back(
          {{timed.label(), count_text(timed, result), limit_of(timed, result),
            format_time(paced->latency_ns.median),
            fmt::format("{} of {}", format_count(paced->late_frames), format_count(paced->frames))}});
  }
  const double fps = fps_of(loaded.front());
  std::string text = fmt::format("Of such {} at {:g} frames a second, {}.", sources_of(result), fps,
                                 fmt::join(clauses, "; "));
  if (!grid.rows.empty()) text += " A paced run at that load confirms it.";
  if (const std::optional<Frames>& files = result.frames)
    text += fmt::format(" That leaves out decoding, which alone could feed {}.",
                        format_count(static_cast<std::uint64_t>(1e9 * files->threads /
                                                                files->decode_together_ns.median / fps)));
  JobPart part{{Paragraph{text, Tone::plain, "Load"}}};
  if (!grid.rows.empty()) part.tables = {grid};
  return part;
}

Document pace_of_sweep(const Sweep& sweep) {
  Grid grid{.header = {is_over_batches(sweep) ? "batch" : "size", "variant", "limit",
                       sources_of(*sweep.front()), "latency", "late frames"},
            .left_columns = 3};
  double fps = 0;
  for (const CaseResult* result : sweep) {
    for (const TimedVariant& timed : loaded_variants(*result)) {
      const Paced paced = timed.timing->paced.value_or(Paced{});
      fps = paced.fps;
      grid.rows.push_back(
          {{size_of(result, sweep), timed.label(), limit_of(timed, *result), count_text(timed, *result),
            format_time(paced.latency_ns.median),
            fmt::format("{} of {}", format_count(paced.late_frames), format_count(paced.frames))},
           paced.late_frames == 0 ? Tone::plain : Tone::caution});
    }
  }
  if (grid.rows.empty()) return {};
  return {Paragraph{fmt::format("At {:g} frames a second: the most {} that a paced run confirmed, and the "
                                "latency with one call in each period.",
                                fps, sources_of(*sweep.front())),
                    Tone::plain, "Pace"},
          grid};
}

}  // namespace photofinish
