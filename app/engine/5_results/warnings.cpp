#include "app/engine/5_results/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/engine/5_results/ceilings.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

/// The median of a condition over those turns that recorded it.
std::optional<double> typical(std::span<const Turn> turns, std::optional<double> Turn::* condition) {
  std::vector<double> values;
  for (const Turn& turn : turns) {
    if (const auto& value = turn.*condition) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : std::optional(median(values));
}

bool too_few_rounds(const Timing& timing) { return timing.turns.size() < fewest_for_interval; }

/// GPU only: the report states the CPU's drift once for the whole run.
bool wide_interval(const VariantResult& variant, const Timing& timing) {
  return variant.side == Processor::gpu && !too_few_rounds(timing) && relative_margin(timing.time_ns) > 0.05;
}

bool falling_clock(const Timing& timing) {
  const std::span turns(timing.turns);
  const auto early = typical(turns.first(turns.size() / 3), &Turn::sm_clock_mhz);
  const auto late = typical(turns.last(turns.size() / 3), &Turn::sm_clock_mhz);
  return early && late && *late < 0.95 * *early;
}

/// Short calls are left out: a library is right to keep those on one thread.
bool on_one_thread(const Timing& timing) {
  const auto busy = typical(timing.turns, &Turn::busy_threads);
  return busy && *busy < 1.25 && timing.time_ns.median > 500e3;
}

}  // namespace

std::vector<Warning> case_warnings(const CaseResult& result, const CpuInfo& cpu,
                                   const Interference& interference) {
  std::vector<Warning> warnings;
  const auto warn = [&](const char* code, auto suspect, const char* message, const char* fix) {
    std::vector<std::string> labels;
    for (const VariantResult& variant : result.variants) {
      if (variant.timing && suspect(variant, *variant.timing)) labels.push_back(variant.label());
    }
    if (!labels.empty())
      warnings.push_back({code, fmt::format("{}: {}", message, fmt::join(labels, ", ")), fix});
  };
  const auto any = [](bool (*suspect)(const Timing&)) {
    return [suspect](const VariantResult&, const Timing& timing) { return suspect(timing); };
  };

  warn("few-rounds", any(too_few_rounds), "Too few rounds for a 95% interval", "Use --iterations 6 or more.");
  warn("wide-interval", wide_interval, "The time changed much from round to round",
       "Raise --max-time. If the spread stays, the kernel's speed may depend on which SMs get its blocks.");
  warn("falling-clock", any(falling_clock), "The GPU's clock fell by over 5% during the race",
       "Check the card's cooling and power limit with nvidia-smi -q -d PERFORMANCE.");
  warn(
      "above-peak",
      [](const VariantResult& variant, const Timing& timing) {
        return beats_the_peak(variant) || timing.impossible == true;
      },
      "More work was done in the time than this hardware was measured to do",
      "For your own code, check that every call does all its work, and that the workload's flops and bytes "
      "are not too high. Otherwise, stop other work on this machine.");
  warn(
      "one-thread",
      [&](const VariantResult& variant, const Timing& timing) {
        return variant.library && std::min(cpu.threads, cpu.threads_allowed) > 1 && on_one_thread(timing);
      },
      "A library kept only one thread busy", "Use --threads 1 to compare like with like.");

  if (interference.other_cores > std::max(0.25, 0.05 * cpu.threads_allowed)) {
    warnings.push_back({"busy-cpu",
                        fmt::format("Other work kept {:.1f} of these cores busy", interference.other_cores),
                        "Stop it, or leave it room with --threads."});
  }
  if (interference.memory_refusal) {
    warnings.push_back({"no-pinned-memory",
                        "There are no times from pinned memory: " + *interference.memory_refusal,
                        "Choose a smaller --size; WSL2 allows little of it."});
  }
  if (interference.gpu_shared) {
    warnings.push_back({"busy-gpu", "Another process is using this GPU",
                        "Find it with nvidia-smi, or choose another card with --device."});
  }
  return warnings;
}

}  // namespace photofinish
