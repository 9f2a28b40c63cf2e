#include "app/report/views/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string payback_cell(const CaseResult& result, const Machine& machine) {
  const std::optional<Speedups> gpu = gpu_against_cpu(result);
  if (!gpu) return "";
  if (const auto calls = payback_calls(result, machine)) return format_calls(*calls);
  return gpu->with(result.params.host_memory).value_or(SpeedRatio{}).undecided() ? "undecided" : "never";
}

}  // namespace

void Overview::add(const std::string& name, const std::string& link, const CaseResult& result,
                   const Machine& machine, CellMarks& marks) {
  GridRow& row = rows_.emplace_back(GridRow{.cells = {name}, .link = link});
  const std::optional<TimedVariant> subject = featured_variant(result);
  if (!subject || lead_among(fastest_first(result)).doubt == Doubt::few_rounds) {
    row.tone = Tone::faint;
    row.remark =
        subject ? fmt::format("undecided: {}", how_to_decide(Doubt::few_rounds)) : "no variant has a time";
    return;
  }
  const std::optional<TimedVariant> baseline = baseline_of(result);
  const std::optional<Speedups> speedups = baseline && baseline != subject
                                               ? std::optional(speedups_of(*subject, *baseline, result))
                                               : std::nullopt;
  const bool transfers = speedups && speedups->involve_gpu();
  has_transfers_ = has_transfers_ || transfers;
  const Ceiling& ceiling = subject->timing->ceiling;
  row.cells = {name,
               subject->label(),
               speedups ? speedups->baseline.label() : "",
               kind_ == Of::cases ? format_time(subject->time_ns()) : "",
               fmt::format("{} {:>4}", name_of(ceiling.bound), marks.share(ceiling.fraction)),
               speedups ? marks.ratio(speedups->kernel) : "",
               speedups && transfers ? marks.ratio(speedups->pinned()) : "",
               speedups && transfers ? marks.ratio(speedups->pageable()) : "",
               kind_ == Of::sizes ? payback_cell(result, machine) : ""};
}

Grid Overview::grid() const {
  Grid grid{.header = {kind_ == Of::cases ? "case" : "size", "variant", "baseline", "time", "ceiling",
                       "speedup", transfers_header(HostMemory::pinned),
                       transfers_header(HostMemory::pageable), "pays back in"},
            .rows = rows_,
            .left_columns = 3,
            .minor_columns = {"baseline", "ceiling", "pays back in"}};
  if (has_transfers_) grid.minor_columns.insert({"variant", "time"});
  drop_empty_columns(grid);
  for (GridRow& row : grid.rows) std::ranges::replace(row.cells, std::string(), std::string("-"));
  return grid;
}

Document Overview::legend() const {
  if (!has_transfers_) return {};
  return {Paragraph{
      "The speedup is the kernel's alone. +pinned and +pageable add upload and download from that kind "
      "of host memory; a cv::Mat or a std::vector is pageable.",
      Tone::faint}};
}

}  // namespace photofinish
