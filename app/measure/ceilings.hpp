// The least time that a job could take on this machine, from what the machine is measured to do.
#pragma once

#include "app/measure/race.hpp"

namespace photofinish {

/// The time of the side's fastest copy that reads and writes `bytes_moved` in all. It is raced and checked
/// like any job, and so meets the same timer and the same state of the cache.
Estimate measure_copy(Side& side, double bytes_moved, CacheState cache);

/// The longest of three floors (the copy, the arithmetic at peak rate, an empty call) over `time_ns`.
Ceiling ceiling_of(double time_ns, double flops, double copy_ns, const Peaks& peaks, Arithmetic arithmetic);

}  // namespace photofinish
