#include "app/report/findings/standings.hpp"

#include <algorithm>

#include "app/record/statistics.hpp"

namespace photofinish {

std::vector<Finisher> finishers(const CaseResult& result) {
  std::vector<Finisher> order;
  for (const VariantResult& variant : result.variants) {
    if (variant.timing) order.push_back({&variant, &*variant.timing});
  }
  std::ranges::stable_sort(order, {}, &Finisher::time_ns);
  return order;
}

std::optional<Finisher> fastest_on(Processor side, const CaseResult& result) {
  for (const Finisher& each : finishers(result)) {
    if (each.variant->side == side) return each;
  }
  return std::nullopt;
}

std::optional<Finisher> challenger(const CaseResult& result) {
  std::vector<Finisher> order = finishers(result);
  std::erase_if(order, [](const Finisher& each) { return !each.timing->speedup || each.is_baseline(); });
  std::ranges::stable_sort(order, {},
                           [](const Finisher& each) { return each.variant->side != Processor::gpu; });
  return order.empty() ? std::nullopt : std::optional(order.front());
}

Estimate speed_over(const Finisher& finisher, const Finisher& rival) {
  return paired_speedup(rival.timing->turns, finisher.timing->turns);
}

bool wins(const Estimate& speedup) { return speedup.median > 1 && !is_tie(speedup); }

std::optional<Duel> duel_of(const CaseResult& result) {
  const std::optional<Finisher> cpu = fastest_on(Processor::cpu, result);
  const std::optional<Finisher> gpu = fastest_on(Processor::gpu, result);
  if (!cpu || !gpu) return std::nullopt;
  const Timing& timing = *gpu->timing;
  for (const Finisher& each : finishers(result)) {
    if (each.is_baseline() && each.variant->side == Processor::cpu && timing.speedup &&
        timing.end_to_end_speedup) {
      return Duel{each, *gpu, *timing.speedup, *timing.end_to_end_speedup};
    }
  }
  return Duel{*cpu, *gpu, speed_over(*gpu, *cpu), ratio_of(cpu->timing->time_ns, timing.end_to_end_ns)};
}

double startup_ns(const Finisher& finisher, const Machine& machine) {
  return (machine.gpu ? machine.gpu->context_ns : 0) + finisher.timing->startup_ns.value_or(0);
}

const TransferTimes* transfers_of(const CaseResult& result, HostMemory memory) {
  const auto found = std::ranges::find(result.transfers, memory, &TransferTimes::host_memory);
  return found == result.transfers.end() ? nullptr : &*found;
}

}  // namespace photofinish
