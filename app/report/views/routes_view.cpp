// The ways across the bus: each GPU variant's time from end to end by each, and the best of them.
#include <fmt/format.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr std::array routes{HostMemory::pageable, HostMemory::staged, HostMemory::pinned, HostMemory::mapped};

/// One variant by one route.
struct Trip {
  TimedVariant variant;
  HostMemory route;
  Estimate time_ns;
};

std::string best_route(std::span<const Trip> trips, const CaseResult& result) {
  const Trip& best =
      *std::ranges::min_element(trips, {}, [](const Trip& trip) { return trip.time_ns.median; });
  if (best.variant.rounds() < fewest_for_interval)
    return fmt::format("The best is undecided: {}.", how_to_decide(Doubt::few_rounds));
  std::string text = fmt::format("The best that was measured is {} memory, with {}: {} from end to end",
                                 name_of(best.route), best.variant.label(), format_time(best.time_ns.median));
  if (const std::optional<TimedVariant> cpu = fastest_on(Processor::cpu, result))
    text += fmt::format(", against {} for {}", format_time(cpu->time_ns()), cpu->label());
  std::vector<std::string> close;
  for (const Trip& trip : trips) {
    if (trip.variant == best.variant && trip.route != best.route &&
        trip.time_ns.ci95[0] <= best.time_ns.ci95[1])
      close.emplace_back(name_of(trip.route));
  }
  return text + (close.empty() ? "." : fmt::format(". Its lead over {} is undecided.", listed(close)));
}

}  // namespace

Document routes_view(const CaseResult& result) {
  const std::optional<TimedVariant> fastest = fastest_on(Processor::gpu, result);
  if (!fastest || (!fastest->timing->routes && result.params.host_memory <= HostMemory::pageable)) return {};
  std::vector<TimedVariant> variants = fastest_first(result);
  std::erase_if(variants, [](const TimedVariant& timed) { return !timed.on_gpu(); });

  Grid grid{.header = {"end to end"}};
  for (const TimedVariant& timed : variants) add_variant_column(grid, timed);
  std::vector<Trip> trips;
  for (const HostMemory route : routes) {
    const std::size_t before = trips.size();
    GridRow row{{std::string(name_of(route))}};
    for (const TimedVariant& timed : variants) {
      const std::optional<Estimate> time_ns = end_to_end_ns(timed, route, result);
      row.cells.push_back(time_ns ? time_cell(*time_ns, timed.rounds()) : "-");
      if (time_ns) trips.push_back({timed, route, *time_ns});
    }
    if (trips.size() > before) grid.rows.push_back(row);
  }
  if (trips.empty()) return {};
  return {grid, Paragraph{best_route(trips, result), Tone::plain, "Route"}};
}

}  // namespace photofinish
