// What a variant's time buys, and where a GPU variant's time goes.
#pragma once

#include "app/report/findings/speedups.hpp"

namespace photofinish {

/// What a rate counts: floating-point operations, or bytes for a job that has more of those.
struct RateUnit {
  double Work::* amount;
  const char* name;

  [[nodiscard]] double per_second(const Work& work, double time_ns) const {
    return 1e9 * work.*amount / time_ns;
  }
};

RateUnit rate_unit_of(const Work& work);

/// A ceiling is itself a measurement, and some jobs beat it. Their share is then no share of a limit.
bool beats_ceiling(double share);

/// A call from end to end. The parts add up to the whole: what the kernel leaves of it is divided between
/// upload and download as those took when each was timed alone.
struct TimeSplit {
  double total_ns;
  double upload_ns;
  double kernel_ns;
  double download_ns;
};

std::optional<TimeSplit> time_split(const TimedVariant& gpu, HostMemory memory, const CaseResult& result);

/// False if all its buffers are resident, or if it runs on the CPU.
bool moves_data(const TimedVariant& timed);

/// The share of the end-to-end time that is not the kernel's, from the memory that the case asked for.
double transfer_share(const TimedVariant& gpu, const CaseResult& result);

/// What a program pays before a GPU variant's first call is as quick as the others.
double startup_ns(const TimedVariant& gpu, const Machine& machine);

/// After how many calls, each with its transfers, the time saved over the CPU covers the start-up. None if
/// none is saved.
std::optional<double> payback_calls(const CaseResult& result, const Machine& machine);

/// Null if they were not measured.
const TransferTimes* transfers_of(const CaseResult& result, HostMemory memory);

}  // namespace photofinish
