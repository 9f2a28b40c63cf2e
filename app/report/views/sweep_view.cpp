// A sweep of sizes, a line for each.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/record/names.hpp"
#include "app/report/findings/advice.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string size_of(const CaseResult* result) { return short_size(result->params.size); }

Grid verdict_grid(const Sweep& sweep, const Machine& machine) {
  Grid grid = standings_grid("size");
  bool duels = false;
  for (const CaseResult* result : sweep) {
    GridRow& row = grid.rows.emplace_back(standing_row(size_of(result), *result));
    const std::optional<Duel> duel = duel_of(*result);
    if (!duel) continue;
    const std::optional<double> calls = payback_calls(*duel, machine);
    row.cells.push_back(calls ? format_calls(*calls) : "never");
    duels = true;
  }
  if (duels) grid.header.emplace_back("pays back in");
  return grid;
}

/// Every variant's time, in as many grids as it takes to fit the terminal.
Document time_grids(const Sweep& sweep) {
  std::vector<std::string> labels;
  for (const CaseResult* result : sweep) {
    for (const VariantResult& variant : result->variants) {
      if (variant.timing && std::ranges::count(labels, variant.label()) == 0)
        labels.push_back(variant.label());
    }
  }
  if (labels.size() < 3) return {};
  Document document;
  constexpr std::size_t most_sizes = 8;
  const std::size_t grids = (sweep.size() + most_sizes - 1) / most_sizes;
  for (std::size_t part = 0; part < grids; ++part) {
    const auto sizes =
        std::span(sweep).first(sweep.size() * (part + 1) / grids).subspan(sweep.size() * part / grids);
    Grid grid{{"time of a call"}};
    for (const CaseResult* result : sizes) grid.header.push_back(size_of(result));
    for (const std::string& label : labels) {
      GridRow& row = grid.rows.emplace_back(GridRow{{label}});
      for (const CaseResult* result : sizes) {
        const auto found = std::ranges::find(result->variants, label, &VariantResult::label);
        const bool timed = found != result->variants.end() && found->timing;
        row.cells.push_back(timed ? format_time(found->timing.value().time_ns.median) : "-");
      }
    }
    document.emplace_back(std::move(grid));
  }
  return document;
}

std::string break_even_clause(const BreakEven& found) {
  if (found.from == nullptr) {
    return found.wins_below
               ? fmt::format("wins at some sizes, but not at the largest, {}", size_of(found.below))
               : "never wins in this range";
  }
  if (found.below == nullptr) return fmt::format("wins at every size, from {}", size_of(found.from));
  return fmt::format("wins from {} up, and not at {}{}", size_of(found.from), size_of(found.below),
                     found.wins_below ? ", though at some smaller sizes" : "");
}

/// What several sizes have to say, each thing once, after the sizes to which it applies.
class Remarks {
 public:
  explicit Remarks(std::size_t sizes) : sizes_(sizes) {}

  void add(const Paragraph& paragraph, const CaseResult* result) {
    const auto [place, fresh] = places_.try_emplace(paragraph.text, said_.size());
    if (fresh) said_.emplace_back(paragraph, std::vector<std::string>());
    std::vector<std::string>& sizes = said_[place->second].second;
    if (sizes.empty() || sizes.back() != size_of(result)) sizes.push_back(size_of(result));
  }

  [[nodiscard]] Document document() const {
    Document document;
    for (auto [paragraph, sizes] : said_) {
      const std::string where =
          sizes.size() == sizes_ ? "every size" : fmt::format("{}", fmt::join(sizes, ", "));
      paragraph.text = fmt::format("At {}: {}", where, paragraph.text);
      document.emplace_back(paragraph);
    }
    return document;
  }

 private:
  std::size_t sizes_;
  std::map<std::string, std::size_t> places_;
  std::vector<std::pair<Paragraph, std::vector<std::string>>> said_;
};

void add_absences(Remarks& remarks, const CaseResult* result, const Machine& machine) {
  for (const VariantResult& variant : result->variants) {
    if (variant.timing || (variant.side == Processor::gpu && !machine.gpu && !variant.kernel)) continue;
    GridRow row = untimed_row({}, variant);
    if (variant.reason.starts_with("too slow")) row.remark = "skipped: too slow for the time allowed";
    remarks.add({fmt::format("{} {}.", variant.label(), row.remark), row.tone}, result);
  }
}

Document remarks_on(const Sweep& sweep, const Machine& machine) {
  Remarks steps(sweep.size());
  Remarks notes(sweep.size());
  for (const CaseResult* result : sweep) {
    if (const auto advice = advise(*result, machine))
      steps.add({advice->step + ".", Tone::plain, "Next"}, result);
    add_absences(notes, result, machine);
    for (const std::string& note : variant_notes(*result)) notes.add({note, Tone::faint}, result);
    for (const auto& [side, state] : unmet_caches(*result)) {
      notes.add({fmt::format("the {}'s cache was {}.", side, state), Tone::faint}, result);
    }
    for (Warning warning : result->warnings) {
      warning.message = warning.message.substr(0, warning.message.find(": "));  // Without its names.
      notes.add(warning_paragraph(warning), result);
    }
  }
  Document document = steps.document();
  append(document, notes.document());
  return document;
}

}  // namespace

Document break_even_view(const Sweep& sweep, const Machine& machine) {
  const BreakEven kernel = break_even(sweep, &Duel::kernel_speedup);
  if (sweep.size() < 2 || kernel.compared == 0) return {};
  const BreakEven whole = break_even(sweep, &Duel::end_to_end_speedup);
  std::string text =
      fmt::format("Break-even for {}: kernel only, the GPU {}. With transfers from {} memory, it {}.",
                  sweep.front()->workload, break_even_clause(kernel),
                  name_of(sweep.front()->params.host_memory), break_even_clause(whole));
  const std::optional<Duel> duel = whole.from == nullptr ? std::nullopt : duel_of(*whole.from);
  if (const auto calls = duel ? payback_calls(*duel, machine) : std::nullopt) {
    text += fmt::format(" At {}, its start-up of {} is paid back after {}.", size_of(whole.from),
                        format_time(startup_ns(duel.value().gpu, machine)), format_calls(*calls));
  }
  return {Paragraph{text}};
}

Document sweep_view(const Sweep& sweep, const Machine& machine) {
  if (sweep.size() == 1) return case_view(*sweep.front(), machine);
  Document document{
      Heading{case_title(*sweep.front(), size_of(sweep.front()) + " to " + size_of(sweep.back()))},
      verdict_grid(sweep, machine)};
  append(document, time_grids(sweep));
  if (const Document launches = launch_view(*sweep.back()); !launches.empty()) {
    document.emplace_back(Paragraph{fmt::format("The launches at {}:", size_of(sweep.back()))});
    append(document, launches);
  }
  append(document, break_even_view(sweep, machine));
  append(document, remarks_on(sweep, machine));
  return document;
}

}  // namespace photofinish
