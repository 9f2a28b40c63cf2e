#include "app/report/views/machine_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "app/record/statistics.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Multiply-adds for each multiprocessor and cycle. Zero where cards of one compute capability differ.
struct Throughput {
  double fp32 = 0;
  double fp16_tensor = 0;
};

Throughput throughput_of(const std::string& compute_capability) {
  static const std::map<std::string, Throughput> known{
      {"6.0", {64, 0}},     {"6.1", {128, 0}},  {"7.0", {64, 512}}, {"7.5", {64, 0}},
      {"8.0", {64, 1024}},  {"8.6", {128, 0}},  {"8.7", {128, 0}},  {"8.9", {128, 0}},
      {"9.0", {128, 2048}}, {"10.0", {128, 0}}, {"12.0", {128, 0}}};
  const auto found = known.find(compute_capability);
  return found == known.end() ? Throughput{} : found->second;
}

GridRow ceiling_row(const std::string& name, const Estimate& measured, const char* unit,
                    double theoretical = 0) {
  GridRow row{{name, format_quantity(measured.median, unit), format_margin(relative_margin(measured))}};
  if (theoretical > 0) {
    row.cells.push_back(format_scaled(theoretical, unit));
    const double share = measured.median / theoretical;
    row.cells.push_back(beats_ceiling(share) ? ">100%" : format_share(share));
  }
  return row;
}

std::string kibibytes(std::uint64_t bytes) { return format_count(bytes / 1024) + " KiB"; }

Facts cpu_facts(const CpuInfo& cpu) {
  return {{"threads", fmt::format("{} of {} allowed", cpu.threads, cpu.threads_allowed)},
          {"SIMD", cpu.simd},
          {"last-level cache", kibibytes(cpu.cache_bytes)}};
}

Facts gpu_facts(const GpuInfo& gpu) {
  return {
      {"compute capability", fmt::format("{}, running {} code", gpu.compute_capability, gpu.code_path)},
      {"driver", gpu.driver},
      {"multiprocessors", fmt::format("{}, rated at {:.0f} MHz", gpu.multiprocessors, gpu.max_sm_clock_mhz)},
      {"a multiprocessor",
       fmt::format("{} threads, {} registers, {} of shared memory",
                   format_count(gpu.max_multiprocessor_threads), format_count(gpu.multiprocessor_registers),
                   kibibytes(gpu.multiprocessor_shared_bytes))},
      {"a block", fmt::format("{} threads, {} of shared memory", format_count(gpu.max_block_threads),
                              kibibytes(gpu.block_shared_bytes))},
      {"memory", fmt::format("{}{}, {} bits wide at {:.0f} MHz, which gives {}",
                             format_bytes(static_cast<double>(gpu.memory_bytes)),
                             gpu.integrated == true ? ", shared with the CPU" : "", gpu.memory_bus_bits,
                             gpu.memory_clock_mhz, format_scaled(gpu.bus_bytes_per_s(), "B/s"))},
      {"L2 cache", kibibytes(gpu.cache_bytes)}};
}

Facts build_facts(const Machine& machine) {
  const BuildInfo& build = machine.build;
  Facts facts{{"photofinish", fmt::format("{} (commit {})", build.version, build.commit)},
              {"build", fmt::format("{}, {}, {}", build.type, build.compiler, build.flags)}};
  if (build.toolkit)
    facts.emplace_back("CUDA",
                       fmt::format("{} for {}", *build.toolkit, build.gpu_architectures.value_or("")));
  facts.insert(facts.end(), machine.libraries.begin(), machine.libraries.end());
  return facts;
}

Grid grid_of(const Facts& facts) {
  Grid grid;
  for (const auto& [name, value] : facts) grid.rows.push_back({{name}, Tone::plain, value});
  return grid;
}

/// Of the copies that a run timed for its ceilings, the largest owes least to its launch and to the caches.
std::optional<Bandwidth> largest_copy(const Record& record, std::optional<Estimate> CaseResult::* copy_ns) {
  std::optional<Bandwidth> found;
  double most_bytes = 0;
  for (const CaseResult& result : record.cases) {
    const std::optional<Estimate>& time_ns = result.*copy_ns;
    if (!time_ns || result.work.bytes <= most_bytes) continue;
    most_bytes = result.work.bytes;
    found = {fmt::format("bandwidth, over {}{}", format_bytes(most_bytes),
                         result.params.cache == CacheState::warm ? ", warm" : ""),
             divide(1e9 * most_bytes, *time_ns)};
  }
  return found;
}

}  // namespace

Document cpu_view(const CpuInfo& cpu, const std::optional<Bandwidth>& copy) {
  Document document{Heading{"CPU: " + cpu.model}, grid_of(cpu_facts(cpu))};
  if (!cpu.peaks) return document;
  Grid ceilings{{"ceiling", "measured", "±95%"}};
  if (copy) ceilings.rows.push_back(ceiling_row(copy->name, copy->bytes_per_s, "B/s"));
  ceilings.rows.push_back(ceiling_row("fp32 FMA", cpu.peaks->fma_flop_per_s, "FLOP/s"));
  ceilings.rows.push_back(ceiling_row("fp64 FMA", cpu.peaks->fp64_flop_per_s, "FLOP/s"));
  if (const auto& bf16 = cpu.peaks->tensor_flop_per_s)
    ceilings.rows.push_back(ceiling_row("bf16 dot products", *bf16, "FLOP/s"));
  document.emplace_back(std::move(ceilings));
  return document;
}

Document gpu_view(const GpuInfo& gpu, const std::optional<Bandwidth>& copy) {
  Document document{Heading{fmt::format("GPU {}: {}", gpu.device, gpu.name)}, grid_of(gpu_facts(gpu))};
  if (!gpu.peaks) return document;
  const Peaks& peaks = *gpu.peaks;
  const double flops_per_fma_lane = 2e6 * gpu.max_sm_clock_mhz * gpu.multiprocessors;
  const Throughput lanes = throughput_of(gpu.compute_capability);
  Grid ceilings{{"ceiling", "measured", "±95%", "theoretical", "share"}};
  ceilings.minor_columns = {"±95%", "theoretical"};
  std::vector<GridRow>& rows = ceilings.rows;
  if (copy) rows.push_back(ceiling_row(copy->name, copy->bytes_per_s, "B/s", gpu.bus_bytes_per_s()));
  rows.push_back(ceiling_row("fp32 FMA", peaks.fma_flop_per_s, "FLOP/s", lanes.fp32 * flops_per_fma_lane));
  rows.push_back(ceiling_row("fp64, any unit", peaks.fp64_flop_per_s, "FLOP/s"));
  if (const auto& tensor = peaks.tensor_flop_per_s) {
    rows.push_back(
        ceiling_row("fp16 tensor cores", *tensor, "FLOP/s", lanes.fp16_tensor * flops_per_fma_lane));
  }
  rows.push_back(ceiling_row("empty launch", peaks.empty_call_ns, "ns"));
  document.emplace_back(std::move(ceilings));
  return document;
}

Document machine_view(const Record& record) {
  Document document = cpu_view(record.machine.cpu, largest_copy(record, &CaseResult::cpu_copy_ns));
  if (const auto& gpu = record.machine.gpu)
    append(document, gpu_view(*gpu, largest_copy(record, &CaseResult::gpu_copy_ns)));
  Facts facts = build_facts(record.machine);
  facts.insert(facts.begin(), {{"started", record.started_utc}, {"seed", std::to_string(record.seed)}});
  append(document, {Heading{"This run"}, grid_of(facts)});
  for (Element& element : document) {
    if (auto* heading = std::get_if<Heading>(&element)) heading->folded = true;
  }
  return document;
}

Facts machine_facts(const Record& record, bool with_gpu) {
  const Machine& machine = record.machine;
  Facts facts;
  const auto add = [&](const Facts& more) { facts.insert(facts.end(), more.begin(), more.end()); };
  if (machine.gpu && with_gpu) {
    add({{"GPU", machine.gpu->name}});
    add(gpu_facts(*machine.gpu));
  }
  add({{"CPU", machine.cpu.model}});
  add(cpu_facts(machine.cpu));
  add(build_facts(machine));
  add({{"seed", std::to_string(record.seed)}});
  static const std::set<std::string> gpu_software{"CUDA", "cublas", "cuda_runtime", "npp"};
  if (!with_gpu) std::erase_if(facts, [](const auto& fact) { return gpu_software.contains(fact.first); });
  return facts;
}

std::string version_text(const Machine& machine) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : build_facts(machine)) lines.push_back(fmt::format("{} {}", name, value));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace photofinish
