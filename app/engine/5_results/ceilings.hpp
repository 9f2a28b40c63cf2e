// The least time that a job could take on this machine, from what the machine is measured to do.
#pragma once

#include "app/engine/4_timing/schedule.hpp"
#include "app/engine/variant.hpp"
#include "app/machine/machine.hpp"

namespace photofinish {

/// The time of the side's fastest copy that reads and writes `bytes_moved` in all. It is raced and checked
/// like any case, and so meets the same timer and the same state of the cache.
Estimate measure_copy(const Sides& sides, Processor side, double bytes_moved, CacheState cache,
                      const Stopping& of_the_race = {});

/// The arithmetic units a variant declares, if the card has them.
Arithmetic arithmetic_of(const Variant& variant, const DeclaredCase& declared, const Machine& machine);

/// The longest of three floors (the copy, the arithmetic at peak rate, an empty call) over `time_ns`.
Ceiling ceiling_of(double time_ns, double flops, double copy_ns, const Peaks& peaks, Arithmetic arithmetic);

/// Whether a variant did its arithmetic faster than the measured peak allows.
bool beats_the_peak(const VariantResult& variant);

/// Gives each timed row of a result its ceiling. `variants` are those that the rows came from.
void add_ceilings(CaseResult& result, const DeclaredCase& declared, std::span<const Variant> variants,
                  const Stopping& stopping, OpenMachine& machine);

}  // namespace photofinish
