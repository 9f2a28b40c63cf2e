// The baseline of a case, and speedups over it, from the turns that the record keeps.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "app/record/record.hpp"

namespace photofinish {

/// It has a right answer, in a time that the hardware can reach.
bool has_usable_time(const VariantResult& variant);

/// The fastest row with that name or label. Without one: the fastest on the CPU; or else, if there is
/// something to compare, a library or the first row. Null if there is none.
const VariantResult* choose_baseline(std::span<const VariantResult> variants,
                                     const std::optional<std::string>& name);

/// A variant's time with upload and download, or null. A CPU variant's is the same for every kind of memory.
const Latency* time_with_transfers(const VariantResult& variant, HostMemory memory);

/// How many times faster `subject` is than `baseline`; with a `route`, when both include its transfers. It is
/// the recorded speedup, if there is one. Both must have a time.
std::optional<Estimate> speedup_over(const VariantResult& subject, const VariantResult& baseline,
                                     std::optional<HostMemory> route = std::nullopt);

/// The factors by which a speedup would move with the CPU at its quick rounds and at its slow ones. Pairing
/// cancels that between two CPU variants, but not between a CPU and a GPU. Both variants must have a time.
std::array<double, 2> cpu_sway(const VariantResult& subject, const VariantResult& baseline);

/// Records each variant's speedups over that one of them, without transfers and by every route.
void add_speedups(std::span<VariantResult> variants, const VariantResult& baseline);

}  // namespace photofinish
