#include "app/report/findings/costs.hpp"

#include <algorithm>
#include <cmath>

namespace photofinish {

RateUnit rate_unit_of(const Work& work) {
  return work.flops >= work.bytes ? RateUnit{&Work::flops, "FLOP/s"} : RateUnit{&Work::bytes, "B/s"};
}

bool beats_ceiling(double share) { return std::round(100 * share) > 100; }

std::optional<TimeSplit> time_split(const TimedVariant& gpu, HostMemory memory, const CaseResult& result) {
  const std::optional<Estimate> total_ns = end_to_end_ns(gpu, memory);
  const TransferTimes* alone = transfers_of(result, memory);
  if (!total_ns || alone == nullptr || total_ns->median <= gpu.time_ns()) return std::nullopt;
  const double moving_ns = total_ns->median - gpu.time_ns();
  const double upload_share = alone->upload_ns.median / (alone->upload_ns.median + alone->download_ns.median);
  return TimeSplit{total_ns->median, upload_share * moving_ns, gpu.time_ns(), (1 - upload_share) * moving_ns};
}

bool moves_data(const TimedVariant& timed) {
  const auto takes_no_longer = [&](const Route& route) {
    return route.end_to_end_ns.median == timed.time_ns();
  };
  return timed.on_gpu() && std::ranges::none_of(timed.timing->routes, takes_no_longer);
}

double transfer_share(const TimedVariant& gpu, const CaseResult& result) {
  const std::optional<Estimate> whole = end_to_end_ns(gpu, result.params.host_memory);
  return whole ? 1 - gpu.time_ns() / whole->median : 0;
}

double startup_ns(const TimedVariant& gpu, const Machine& machine) {
  return (machine.gpu ? machine.gpu->context_ns : 0) + gpu.timing->startup_ns.value_or(0);
}

std::optional<double> payback_calls(const CaseResult& result, const Machine& machine) {
  const std::optional<Speedups> gpu = gpu_against_cpu(result);
  if (!gpu || !gpu->with(result.params.host_memory).value_or(SpeedRatio{}).wins()) return std::nullopt;
  const double saved_ns =
      gpu->baseline.time_ns() - end_to_end_ns(gpu->subject, result.params.host_memory).value().median;
  if (saved_ns <= 0) return std::nullopt;
  return std::max(1.0, std::ceil(startup_ns(gpu->subject, machine) / saved_ns));
}

const TransferTimes* transfers_of(const CaseResult& result, HostMemory memory) {
  const auto found = std::ranges::find(result.transfers, memory, &TransferTimes::host_memory);
  return found == result.transfers.end() ? nullptr : &*found;
}

}  // namespace photofinish
