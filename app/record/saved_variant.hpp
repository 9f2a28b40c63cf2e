// A variant as the result file spells it. There, two of its routes have fields of their own, and `routes`
// holds only the rest.
#pragma once

#include <utility>

#include "app/record/names.hpp"

namespace photofinish {

struct SavedVariant : VariantResult {
  std::optional<Latency> end_to_end_ns;  ///< These two are for the case's own kind of host memory.
  std::optional<Speedup> end_to_end_speedup;
  std::optional<Latency> other_memory_end_to_end_ns;
  std::optional<Speedup> other_memory_end_to_end_speedup;
  std::optional<std::vector<Route>> routes;
};

inline SavedVariant to_saved(VariantResult variant, HostMemory own) {
  SavedVariant saved{std::move(variant)};
  if (!saved.timing) return saved;
  for (const Route& route : std::exchange(saved.timing->routes, {})) {
    if (route.host_memory == own) {
      saved.end_to_end_ns = route.end_to_end_ns;
      saved.end_to_end_speedup = route.end_to_end_speedup;
    } else if (route.host_memory == other(own)) {
      saved.other_memory_end_to_end_ns = route.end_to_end_ns;
      saved.other_memory_end_to_end_speedup = route.end_to_end_speedup;
    } else {
      (saved.routes ? *saved.routes : saved.routes.emplace()).push_back(route);
    }
  }
  return saved;
}

inline VariantResult from_saved(SavedVariant& saved, HostMemory own) {
  VariantResult variant = std::move(static_cast<VariantResult&>(saved));
  if (!variant.timing) return variant;
  std::vector<Route>& routes = variant.timing->routes = saved.routes.value_or(std::vector<Route>());
  if (saved.end_to_end_ns) routes.push_back({own, *saved.end_to_end_ns, saved.end_to_end_speedup});
  if (saved.other_memory_end_to_end_ns)
    routes.push_back({other(own), *saved.other_memory_end_to_end_ns, saved.other_memory_end_to_end_speedup});
  return variant;
}

}  // namespace photofinish
