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

std::string route_meaning(HostMemory route) {
  static constexpr Names<4> meanings{"from cudaMallocHost, copied by cudaMemcpyAsync",
                                     "ordinary memory, copied by cudaMemcpy",
                                     "ordinary memory, which all threads copy through small pinned buffers",
                                     "pinned, and used by the kernel where it lies, with no copy"};
  return fmt::format("{} ({})", name_of(route), meanings.at(static_cast<std::size_t>(route)));
}

/// One variant by one route.
struct Trip {
  TimedVariant variant;
  HostMemory route;
  Estimate time_ns;
};

std::string best_route(const Trip& best, std::span<const Trip> trips, const CaseResult& result) {
  std::string text =
      fmt::format("The fastest way across the bus is {}: {} takes {} from end to end",
                  route_meaning(best.route), best.variant.label(), format_time(best.time_ns.median));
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

JobPart routes_view(const CaseResult& result) {
  const std::optional<TimedVariant> fastest = fastest_on(Processor::gpu, result);
  const auto is_unusual = [](const Route& route) { return route.host_memory > HostMemory::pageable; };
  if (!fastest || std::ranges::none_of(fastest->timing->routes, is_unusual)) return {};
  std::vector<TimedVariant> variants = fastest_first(result);
  std::erase_if(variants, [](const TimedVariant& timed) { return !timed.on_gpu(); });

  Grid grid{.header = {"end to end"}};
  add_variant_columns(grid, variants);
  std::vector<Trip> trips;
  for (const HostMemory route : routes) {
    const std::size_t before = trips.size();
    GridRow row{{std::string(name_of(route))}};
    for (const TimedVariant& timed : variants) {
      const std::optional<Estimate> time_ns = end_to_end_ns(timed, route);
      row.cells.push_back(time_ns ? time_cell(*time_ns, timed.rounds()) : "not timed");
      if (time_ns) trips.push_back({timed, route, *time_ns});
    }
    if (trips.size() > before) grid.rows.push_back(row);
  }
  if (trips.empty()) return {};
  const Trip& best =
      *std::ranges::min_element(trips, {}, [](const Trip& trip) { return trip.time_ns.median; });
  const bool decided = best.variant.rounds() >= fewest_for_interval;
  std::vector<std::string> others;
  for (const HostMemory route : routes) {
    if (std::ranges::count(trips, route, &Trip::route) > 0 && (route != best.route || !decided))
      others.push_back(route_meaning(route));
  }
  JobPart part{.tables = {grid}};
  if (decided) part.answer.emplace_back(Paragraph{best_route(best, trips, result), Tone::plain, "Route"});
  if (!others.empty())
    part.tables.emplace_back(
        Paragraph{fmt::format("The {}routes: {}.", decided ? "other " : "", listed(others)), Tone::faint});
  return part;
}

}  // namespace photofinish
