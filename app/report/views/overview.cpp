#include "app/report/views/overview.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr const char* library_header = "over library";

std::string payback_cell(const CaseResult& result, const Machine& machine) {
  const std::optional<Speedups> gpu = gpu_against_cpu(result);
  if (!gpu || gpu->subject.variant->kernel) return "";
  if (const auto calls = payback_calls(result, machine)) return format_calls(*calls);
  return gpu->with(result.params.host_memory).value_or(SpeedRatio{}).undecided() ? "undecided" : "never";
}

}  // namespace

/// A user's kernel is held against the GPU's library. Otherwise the question is whether to leave the CPU's.
std::string Overview::library_cell(const Speedups& speedups, const CaseResult& result, GridRow& row,
                                   CellMarks& marks) {
  const TimedVariant& subject = speedups.subject;
  const bool own = subject.variant->kernel.has_value();
  const std::optional<TimedVariant> library =
      library_on(own ? Processor::gpu : speedups.baseline.variant->side, result);
  if (!library || (kind_ == Of::sizes && !own)) return "";
  if (*library == subject) return "itself";
  const bool transfers = moves_data(subject) && !library->on_gpu();
  const std::optional<SpeedRatio> ratio =
      speedups_of(subject, *library).with(transfers ? std::optional(HostMemory::pageable) : std::nullopt);
  libraries_.insert(library->label());
  library_is_apart_ |= *library != speedups.baseline || subject == speedups.baseline;
  library_has_transfers_ |= transfers;
  row.cell_tones[library_header] = tone_of(ratio);
  return marks.ratio(ratio);
}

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
  const Speedups speedups = speedups_of(*subject, baseline_of(result).value_or(*subject));
  const bool compared = speedups.baseline != *subject;
  const bool transfers = compared && (moves_data(*subject) || moves_data(speedups.baseline));
  has_transfers_ |= transfers;
  if (transfers) marks.mention_transfers();
  if (compared) baselines_.insert(speedups.baseline.label());
  const auto cell = [&](std::optional<HostMemory> memory) -> std::string {
    if (!(memory ? transfers : compared)) return "";
    row.cell_tones[memory ? transfers_header(*memory) : "speedup"] = tone_of(speedups.with(memory));
    return marks.ratio(speedups.with(memory));
  };
  const Ceiling& ceiling = subject->timing->ceiling;
  row.cells = {name,
               subject->label(),
               compared ? speedups.baseline.label() : "",
               fmt::format("{} {:>4}", name_of(ceiling.bound), marks.share(ceiling)),
               cell({}),
               cell(HostMemory::pinned),
               cell(HostMemory::pageable),
               library_cell(speedups, result, row, marks),
               kind_ == Of::sizes ? payback_cell(result, machine) : ""};
}

Grid Overview::grid() const {
  Grid grid{.header = {kind_ == Of::cases ? "case" : "size", "variant", "baseline", "ceiling", "speedup",
                       transfers_header(HostMemory::pinned), transfers_header(HostMemory::pageable),
                       library_header, "pays back in"},
            .rows = rows_,
            .left_columns = 3,
            .minor_columns = {"baseline", "ceiling", "pays back in"}};
  if (has_transfers_) grid.minor_columns.insert("variant");
  const auto clear_column = [&](std::string_view header) {
    const auto column =
        static_cast<std::size_t>(std::ranges::find(grid.header, header) - grid.header.begin());
    for (GridRow& row : grid.rows) {
      if (column < row.cells.size()) row.cells[column].clear();
    }
  };
  if (baselines_.size() == 1) clear_column("baseline");  // The legend names it.
  if (!library_is_apart_) clear_column(library_header);
  drop_empty_columns(grid);
  for (GridRow& row : grid.rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (row.cells[i].empty())
        row.cells[i] = grid.header[i] == "baseline" || grid.header[i] == "speedup" ? "no rival" : "not timed";
    }
  }
  return grid;
}

Document Overview::legend() const {
  std::vector<std::string> sentences;
  if (!baselines_.empty())
    sentences.push_back(fmt::format("Speedups are over {}.", fmt::join(baselines_, " or ")));
  if (library_is_apart_) {
    sentences.push_back(fmt::format("Over library is {} against {}.",
                                    library_has_transfers_ ? "+pageable" : "the speedup",
                                    fmt::join(libraries_, " or ")));
  }
  if (sentences.empty()) return {};
  return {Paragraph{fmt::format("{}", fmt::join(sentences, " ")), Tone::faint}};
}

}  // namespace photofinish
