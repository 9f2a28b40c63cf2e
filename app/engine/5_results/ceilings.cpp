#include "app/engine/5_results/ceilings.hpp"

#include <algorithm>
#include <cstring>

#include "app/engine/race.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

double peak_rate(const Peaks& peaks, Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp64) return peaks.fp64_flop_per_s.median;
  if (arithmetic == Arithmetic::fp32 || !peaks.tensor_flop_per_s) return peaks.fma_flop_per_s.median;
  return peaks.tensor_flop_per_s->median / (arithmetic == Arithmetic::emulated_fp32 ? 3 : 1);
}

void declare_copy(Case& c, const Side& side, std::size_t bytes) {
  const auto from = c.input<std::uint8_t>("from", bytes);
  const auto to = c.output<std::uint8_t>("to", bytes);
  c.judge(to, [=](const Check<std::uint8_t>& check) {
    return same_bytes(std::as_bytes(std::span(check.found, bytes)),
                      std::as_bytes(std::span(check.inputs[from], bytes)));
  });
  for (const Copier& copier : side.copiers()) {
    const Function copy = [=](const Call& call) {
      copier.copy({call.buffers[from.index], bytes}, {call.buffers[to.index], bytes}, call.stream);
    };
    if (side.processor() == Processor::gpu) {
      c.gpu(copier.name, copy);
    } else {
      c.cpu(copier.name, copy);
    }
  }
}

Arithmetic usual_arithmetic(const DeclaredCase& declared) {
  const bool doubles = std::ranges::any_of(declared.buffers, [](const BufferSpec& buffer) {
    return buffer.is_written() && buffer.element == ElementType::f64;
  });
  return doubles ? Arithmetic::fp64 : Arithmetic::fp32;
}

/// An upper bound for any unit and type. Unmeasured units use narrower types: a CPU does four 8-bit products
/// per float product, and a GPU up to eight 4-bit ones per 16-bit one.
double unreachable_flop_per_s(const Peaks& peaks, Processor side) {
  const double fma = peaks.fma_flop_per_s.median;
  const double tensor = peaks.tensor_flop_per_s.value_or(Estimate{}).median;
  return 1.25 * (side == Processor::cpu ? std::max(4 * fma, 2 * tensor) : 8 * std::max(fma, tensor));
}

bool is_impossible(const VariantResult& row, const CaseResult& result, const DeclaredCase& declared,
                   OpenMachine& machine) {
  const Timing& timing = row.timing.value();
  const bool on_gpu = row.side == Processor::gpu;
  // The CPU's ceilings are for --threads, and code may start more threads of its own.
  const CpuInfo& cpu = machine.description().cpu;
  const double more_cores = on_gpu ? 1 : std::max(1.0, 1.0 * cpu.threads_allowed / cpu.threads);
  const double time_ns = timing.time_ns.median * more_cores;
  if (result.work.flops / time_ns * 1e9 > unreachable_flop_per_s(machine.peaks(row.side), row.side))
    return true;

  // A workload that does not declare its bytes may read only a few, as a search does. A read-only job can
  // beat a copy, above all on a CPU, whose stores first read their cache lines; from a warm cache, by any
  // factor.
  const bool bytes_are_known = declared.bytes || !declared.users_code;
  if (!bytes_are_known || timing.cache.state != CacheState::cold) return false;
  if (!on_gpu) return result.cpu_copy_ns.value().median > 4 * time_ns;
  // The copy is slow on a shared GPU, so the theoretical memory bandwidth must be beaten too.
  return result.gpu_copy_ns.value().median > 2 * time_ns &&
         result.work.bytes / time_ns * 1e9 > 1.25 * machine.description().gpu.value().bus_bytes_per_s();
}

/// A workload may claim far more bytes than it has room for. The copy is then a shorter one, scaled up.
Estimate copy_of_its_bytes(const Sides& sides, Processor side, const DeclaredCase& declared,
                           const Stopping& stopping) {
  const double bytes = declared.work().bytes;
  const double copied = std::min(bytes, 2 * (declared.input_bytes() + declared.output_bytes()));
  return ratio_of(measure_copy(sides, side, copied, declared.params.cache, stopping),
                  {copied / bytes, {copied / bytes, copied / bytes}});
}

void add_copies(CaseResult& result, const DeclaredCase& declared, const Stopping& stopping,
                const Sides& sides) {
  for (const VariantResult& row : result.variants) {
    std::optional<Estimate>& copy_ns = row.side == Processor::cpu ? result.cpu_copy_ns : result.gpu_copy_ns;
    if (row.timing && !copy_ns) copy_ns = copy_of_its_bytes(sides, row.side, declared, stopping);
  }
}

void add_ceiling(const CaseResult& result, VariantResult& row, Arithmetic arithmetic, OpenMachine& machine) {
  const Estimate copy_ns = (row.side == Processor::cpu ? result.cpu_copy_ns : result.gpu_copy_ns).value();
  Timing& timing = row.timing.value();
  timing.ceiling = ceiling_of(timing.time_ns.median, result.work.flops, copy_ns.median,
                              machine.peaks(row.side), arithmetic);
}

}  // namespace

Estimate measure_copy(const Sides& sides, Processor side, double bytes_moved, CacheState cache,
                      const Stopping& of_the_race) {
  const auto bytes = static_cast<std::size_t>(std::max(1.0, bytes_moved / 2));
  const DeclaredCase declared =
      declare({"copy", [&](Case& c) { declare_copy(c, *sides.of(side), bytes); }}, {});
  std::vector<Variant> copiers = declared_variants(declared);
  for (Variant& variant : copiers) variant.named = true;

  // A count, not a budget, so that the ceiling is measured however slow the machine is.
  const bool gpu = side == Processor::gpu;
  const double typical_ns = gpu ? 2000 + bytes_moved / 2000 : 20 + bytes_moved / 20;
  const double each_ns = std::clamp(of_the_race.budget_ns.value_or(default_budget_ns) / 100, 4e6, 50e6);
  const auto iterations = static_cast<std::uint64_t>(std::max(each_ns / typical_ns, 12.0));
  const Conditions conditions{
      .stopping = {.iterations = iterations, .round_limit = each_ns < 20e6 ? full_rounds / 3 : full_rounds},
      .cache = cache,
      .transfers = false};

  std::optional<Estimate> fastest;
  Observer nobody;
  const RaceResult result = race(LoadedCase(declared), copiers, sides, conditions, nobody);
  for (const VariantResult& copier : result.variants) {
    if (copier.timing && (!fastest || copier.timing->time_ns.median < fastest->median)) {
      fastest = copier.timing->time_ns;
    }
  }
  if (!fastest) throw std::runtime_error("could not measure a copy: " + result.variants.front().reason);
  return *fastest;
}

Arithmetic arithmetic_of(const Variant& variant, const DeclaredCase& declared, const Machine& machine) {
  // Before Ampere, tensor cores take only fp16, and a library does bf16 on the ordinary units.
  const bool beyond_the_card =
      variant.on_gpu && std::ranges::count(declared.buffers, ElementType::bf16, &BufferSpec::element) > 0 &&
      machine.gpu && std::stoi(machine.gpu->compute_capability) < 8;
  return variant.arithmetic && !beyond_the_card ? *variant.arithmetic : usual_arithmetic(declared);
}

Ceiling ceiling_of(double time_ns, double flops, double copy_ns, const Peaks& peaks, Arithmetic arithmetic) {
  const double peak = peak_rate(peaks, arithmetic);
  const double compute_ns = flops / peak * 1e9;
  const double launch_ns = peaks.empty_call_ns.median;
  const double floor_ns = std::max({compute_ns, copy_ns, launch_ns});
  // Even the smallest copy is a launch and a trip to memory, so a floor near that is not set by bandwidth.
  Bound bound = compute_ns > copy_ns ? Bound::compute : Bound::memory;
  if (floor_ns < 3 * launch_ns) bound = Bound::launch;
  return {bound, floor_ns / time_ns, flops > 0 ? std::optional(peak) : std::nullopt};
}

bool beats_the_peak(const VariantResult& variant) {
  return variant.timing && variant.timing->ceiling.bound == Bound::compute &&
         variant.timing->ceiling.fraction > 1.02;
}

void add_ceilings(CaseResult& result, const DeclaredCase& declared, std::span<const Variant> variants,
                  const Stopping& stopping, OpenMachine& machine) {
  add_copies(result, declared, stopping, machine.sides());
  // A busy moment can make a peak read low. One that a variant has beaten is measured again.
  for (int again = 0;; ++again) {
    for (std::size_t i = 0; i < variants.size(); ++i) {
      VariantResult& row = result.variants[i];
      if (!row.timing) continue;
      add_ceiling(result, row, arithmetic_of(variants[i], declared, machine.description()), machine);
      // If user code declares no arithmetic units, infer them from its speed.
      for (const Arithmetic faster : {Arithmetic::fp32, Arithmetic::tensor}) {
        if (variants[i].users_code && !variants[i].arithmetic && beats_the_peak(row))
          add_ceiling(result, row, faster, machine);
      }
    }
    const auto above_peak = std::ranges::find_if(result.variants, beats_the_peak);
    if (above_peak == result.variants.end() || again == 3) break;
    machine.raise_peaks(above_peak->side);
  }
  for (std::size_t i = 0; i < variants.size(); ++i) {
    VariantResult& row = result.variants[i];
    if (!row.timing) continue;
    const bool impossible = variants[i].users_code && is_impossible(row, result, declared, machine);
    if (impossible || beats_the_peak(row)) row.timing->impossible = impossible;
  }
}

}  // namespace photofinish
