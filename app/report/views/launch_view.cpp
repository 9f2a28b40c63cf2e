#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/record/statistics.hpp"
#include "app/report/findings/advice.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string bytes_cell(std::uint64_t bytes) { return format_count(bytes) + " B"; }

GridRow row_of(const VariantResult& variant) {
  const std::string spills = variant.kernel ? bytes_cell(variant.kernel->spill_bytes) : "";
  const std::string time = variant.timing ? format_time(variant.timing->time_ns.median) : "";
  if (const std::optional<Launch> launch = main_launch(variant)) {
    return {{variant.label(), time, fmt::format("{}x{}", launch->grid[0], launch->grid[1] * launch->grid[2]),
             std::to_string(launch->registers), bytes_cell(launch->shared_bytes),
             format_share(launch->occupancy),
             launch->idle_lanes == 0 ? "none" : format_share(launch->idle_lanes), spills}};
  }
  if (const auto& kernel = variant.kernel; kernel && kernel->registers > 0) {
    return {{variant.label(), time, "", std::to_string(kernel->registers), bytes_cell(kernel->shared_bytes),
             "", "", spills}};
  }
  return untimed_row({variant.label()}, variant);
}

/// `shapes` are one variant's, fastest first.
std::string best_block(const std::vector<Finisher>& shapes) {
  const auto block = [](const Finisher& each) { return each.variant->block.value_or(""); };
  const Finisher& best = shapes.front();
  std::vector<std::string> level;
  for (const Finisher& rival : std::span(shapes).subspan(1)) {
    if (!wins(speed_over(best, rival))) level.push_back(block(rival));
  }
  std::string text = fmt::format("{} is best with {}", best.variant->name, block(best));
  if (!level.empty()) text += fmt::format(", which ties with {}", fmt::join(level, " and "));
  const Estimate gain = speed_over(best, shapes.back());
  if (wins(gain))
    text += fmt::format(", at {} the speed of {}", format_ratio(gain.median), block(shapes.back()));
  return text + ".";
}

}  // namespace

Document launch_view(const CaseResult& result) {
  std::map<std::string, int> shapes;
  for (const VariantResult& variant : result.variants) shapes[variant.name] += variant.block ? 1 : 0;
  const bool own_kernels =
      std::ranges::any_of(result.variants, [](const VariantResult& each) { return each.kernel.has_value(); });

  Grid grid{{"block", "time", "grid", "registers", "shared", "occupancy", "idle lanes"}};
  if (own_kernels) grid.header.emplace_back("spills");

  for (const VariantResult& variant : result.variants) {
    if (shapes[variant.name] < 2 && !variant.kernel) continue;
    const bool ran = std::ranges::any_of(result.variants, [&](const VariantResult& each) {
      return each.name == variant.name && (each.kernel || !each.launches.empty());
    });
    if (!ran) continue;
    std::vector<std::string>& cells = grid.rows.emplace_back(row_of(variant)).cells;
    cells.resize(std::min(cells.size(), grid.header.size()));
  }
  if (grid.rows.empty()) return {};

  Document document{grid};
  std::map<std::string, std::vector<Finisher>> timed;
  for (const Finisher& each : finishers(result)) {
    if (each.variant->block) timed[each.variant->name].push_back(each);
  }
  for (const auto& [name, own] : timed) {
    if (own.size() > 1) document.emplace_back(Paragraph{best_block(own)});
  }
  return document;
}

}  // namespace photofinish
