#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/report/findings/advice.hpp"
#include "app/report/findings/standings.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string bytes_cell(std::uint64_t bytes) { return format_count(bytes) + " B"; }

GridRow launch_row(const VariantResult& variant) {
  const std::string spills = variant.kernel ? bytes_cell(variant.kernel->spill_bytes) : "";
  const std::optional<TimedVariant> timed = as_timed(variant);
  const std::string time = timed ? format_time(timed->time_ns()) : "";
  const std::string host =
      timed && timed->timing->host_ns ? format_time(timed->timing->host_ns.value().median) : "";
  if (const std::optional<Launch> launch = main_launch(variant)) {
    return {{variant.label(), time, host,
             fmt::format("{}x{}", launch->grid[0], launch->grid[1] * launch->grid[2]),
             std::to_string(launch->registers), bytes_cell(launch->shared_bytes),
             format_share(launch->occupancy),
             launch->idle_lanes == 0 ? "none" : format_share(launch->idle_lanes), spills}};
  }
  if (const auto& kernel = variant.kernel; kernel && kernel->registers > 0) {
    return {{variant.label(), time, host, "", std::to_string(kernel->registers),
             bytes_cell(kernel->shared_bytes), "", "", spills}};
  }
  return untimed_row(variant);
}

std::string blocks_of(std::span<const TimedVariant> shapes) {
  std::vector<std::string> blocks;
  for (const TimedVariant& each : shapes) blocks.push_back(each.variant->block.value_or(""));
  return listed(blocks);
}

/// `shapes` are one variant's, fastest first.
std::string best_block(std::span<const TimedVariant> shapes) {
  const Lead lead = lead_among(shapes);
  const std::string& name = lead.first.variant->name;
  if (lead.doubt == Doubt::few_rounds)
    return fmt::format("The best block for {} is undecided: {}.", name, how_to_decide(lead.doubt));
  if (!lead.undecided.empty()) {
    return fmt::format("For {}, {} against {} is undecided: {}.", name, blocks_of(shapes.first(1)),
                       blocks_of(lead.undecided), how_to_decide(lead.doubt));
  }
  std::string text = fmt::format("{} is best with {}", name, blocks_of(shapes.first(1)));
  if (!lead.tied.empty()) text += ", which ties with " + blocks_of(lead.tied);
  if (const SpeedRatio gain = speed_over(lead.first, shapes.back()); gain.wins())
    text += fmt::format(", at {} the speed of {}", format_ratio(gain.median), blocks_of(shapes.last(1)));
  return text + ".";
}

}  // namespace

Document launch_view(const CaseResult& result) {
  std::map<std::string, int> shapes;
  for (const VariantResult& variant : result.variants) shapes[variant.name] += variant.block ? 1 : 0;
  const bool own_kernels =
      std::ranges::any_of(result.variants, [](const VariantResult& each) { return each.kernel.has_value(); });

  Grid grid{{"block", "time", "on the host", "grid", "registers", "shared", "occupancy", "idle lanes"}};
  if (own_kernels) grid.header.emplace_back("spills");
  grid.minor_columns = {"on the host", "grid", "registers", "shared", "spills"};

  for (const VariantResult& variant : result.variants) {
    if ((shapes[variant.name] < 2 && !variant.kernel) || is_also_ran(variant, result)) continue;
    const bool ran = std::ranges::any_of(result.variants, [&](const VariantResult& each) {
      return each.name == variant.name &&
             (each.kernel.value_or(KernelInfo{}).registers > 0 || main_launch(each));
    });
    if (!ran) continue;
    std::vector<std::string>& cells = grid.rows.emplace_back(launch_row(variant)).cells;
    cells.resize(std::min(cells.size(), grid.header.size()));
  }
  if (grid.rows.empty()) return {};
  drop_empty_columns(grid);

  Document document{grid};
  std::map<std::string, std::vector<TimedVariant>> timed;
  for (const TimedVariant& each : fastest_first(result)) {
    if (each.variant->block) timed[each.variant->name].push_back(each);
  }
  for (const auto& [name, own] : timed) {
    if (own.size() > 1) document.emplace_back(Paragraph{best_block(own)});
  }
  return document;
}

}  // namespace photofinish
