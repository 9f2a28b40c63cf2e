#include "app/report/machine_view.hpp"

#include <fmt/format.h>

#include <map>

#include "app/record/statistics.hpp"
#include "app/report/table.hpp"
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
      {"7.5", {64, 0}},  {"8.0", {64, 1024}},  {"8.6", {128, 0}},  {"8.7", {128, 0}},
      {"8.9", {128, 0}}, {"9.0", {128, 2048}}, {"10.0", {128, 0}}, {"12.0", {128, 0}}};
  const auto found = known.find(compute_capability);
  return found == known.end() ? Throughput{} : found->second;
}

TableRow ceiling_row(const char* name, const Estimate& measured, const char* unit, double theoretical = 0) {
  TableRow row{{name, format_scaled(measured.median, unit), format_margin(relative_margin(measured))}};
  if (theoretical > 0) {
    row.cells.push_back(format_scaled(theoretical, unit));
    row.cells.push_back(fmt::format("{:.0f}%", 100 * measured.median / theoretical));
  }
  return row;
}

std::string kibibytes(std::uint64_t bytes) { return format_count(bytes / 1024) + " KiB"; }

}  // namespace

std::string render_cpu(const CpuInfo& cpu, const Estimate& copy_bytes_per_s) {
  const std::vector<TableRow> limits{
      {{"threads", fmt::format("{} of {} allowed", cpu.threads, cpu.threads_allowed)}},
      {{"SIMD", cpu.simd}},
      {{"last-level cache", kibibytes(cpu.cache_bytes)}}};
  std::vector<TableRow> ceilings{{{"ceiling", "measured"}},
                                 ceiling_row("copy, read + write", copy_bytes_per_s, "B/s")};
  if (cpu.peaks) {
    ceilings.push_back(ceiling_row("fp32 FMA", cpu.peaks->fma_flop_per_s, "FLOP/s"));
    ceilings.push_back(ceiling_row("fp64 FMA", cpu.peaks->fp64_flop_per_s, "FLOP/s"));
  }
  return wrap("CPU: ", cpu.model) + render_table(limits, {}, 2) + "\n" + render_table(ceilings, {});
}

std::string render_gpu(const GpuInfo& gpu, const Estimate& copy_bytes_per_s) {
  const std::vector<TableRow> limits{
      {{"compute capability", fmt::format("{}, running {} code", gpu.compute_capability, gpu.code_path)}},
      {{"driver", gpu.driver}},
      {{"multiprocessors",
        fmt::format("{}, at up to {:.0f} MHz", gpu.multiprocessors, gpu.max_sm_clock_mhz)}},
      {{"each of them",
        fmt::format("{} threads, {} registers, {} of shared memory",
                    format_count(gpu.max_multiprocessor_threads), format_count(gpu.multiprocessor_registers),
                    kibibytes(gpu.multiprocessor_shared_bytes))}},
      {{"a block", fmt::format("{} threads, {} of shared memory", format_count(gpu.max_block_threads),
                               kibibytes(gpu.block_shared_bytes))}},
      {{"memory",
        fmt::format("{}, {} bits wide at {:.0f} MHz", format_bytes(static_cast<double>(gpu.memory_bytes)),
                    gpu.memory_bus_bits, gpu.memory_clock_mhz)}},
      {{"L2 cache", kibibytes(gpu.cache_bytes)}}};

  const double flops_per_fma_lane = 2e6 * gpu.max_sm_clock_mhz * gpu.multiprocessors;
  const Throughput lanes = throughput_of(gpu.compute_capability);
  std::vector<TableRow> ceilings{
      {{"ceiling", "measured", "", "theoretical", "share"}},
      ceiling_row("copy, read + write", copy_bytes_per_s, "B/s", gpu.bus_bytes_per_s())};
  if (const auto& peaks = gpu.peaks) {
    ceilings.push_back(
        ceiling_row("fp32 FMA", peaks->fma_flop_per_s, "FLOP/s", lanes.fp32 * flops_per_fma_lane));
    ceilings.push_back(ceiling_row("fp64, any unit", peaks->fp64_flop_per_s, "FLOP/s"));
    if (const auto& tensor = peaks->tensor_flop_per_s) {
      ceilings.push_back(
          ceiling_row("fp16 tensor cores", *tensor, "FLOP/s", lanes.fp16_tensor * flops_per_fma_lane));
    }
    ceilings.push_back({{"empty launch", format_time(peaks->empty_call_ns.median),
                         format_margin(relative_margin(peaks->empty_call_ns))}});
  }
  return wrap(fmt::format("GPU {}: ", gpu.device), gpu.name) + render_table(limits, {}, 2) + "\n" +
         render_table(ceilings, {});
}

std::string render_version(const Machine& machine) {
  const BuildInfo& build = machine.build;
  std::string text = fmt::format("photofinish {} (commit {})\n{} build, {}", build.version, build.commit,
                                 build.type, build.compiler);
  if (build.toolkit)
    text += fmt::format(", CUDA {} for {}", *build.toolkit, build.gpu_architectures.value_or(""));
  for (const auto& [library, version] : machine.libraries) text += fmt::format("\n{} {}", library, version);
  return text;
}

}  // namespace photofinish
