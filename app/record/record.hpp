// Everything that a run found out. Every view is drawn from these types alone.
// docs/result-format.md describes each field.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace photofinish {

inline constexpr int format_version = 1;

enum class Processor : std::uint8_t { cpu, gpu };
enum class Status : std::uint8_t { ok, wrong, failed, skipped };
enum class Bound : std::uint8_t { memory, compute, launch };
enum class CacheState : std::uint8_t { cold, mixed, warm };
enum class HostMemory : std::uint8_t { pinned, pageable };

/// A median with its 95% interval.
struct Estimate {
  double median = 0;
  std::array<double, 2> ci95{};
};

struct Latency : Estimate {
  double p99 = 0;
  std::uint64_t samples = 0;
};

struct Speedup : Estimate {
  std::string baseline;
  bool tie = false;
};

/// A reason to distrust a number, and what to do about it.
struct Warning {
  std::string code;
  std::string message;
  std::string fix;
};

/// A variant's samples in one round. Each is the time of one call, averaged over a batch.
struct Turn {
  int round = 0;
  std::vector<double> samples_ns;
  std::optional<double> sm_clock_mhz;
  std::optional<double> busy_threads;
};

struct Ceiling {
  Bound bound = Bound::memory;
  double fraction = 0;
};

struct CacheUse {
  CacheState state = CacheState::warm;
  std::uint64_t buffer_sets = 0;
  std::uint64_t rotation_bytes = 0;
};

struct Accuracy {
  double relative_error = 0;
  double max_abs_error = 0;
};

/// What only a variant with a right answer has.
struct Timing : Accuracy {
  std::uint64_t iterations = 0;
  std::uint64_t samples = 0;
  std::string timer;
  Estimate time_ns;
  Latency end_to_end_ns;
  std::optional<Speedup> speedup;
  std::optional<Speedup> end_to_end_speedup;
  /// With the kind of host memory that the case did not ask for.
  std::optional<Latency> other_memory_end_to_end_ns;
  std::optional<Speedup> other_memory_end_to_end_speedup;
  std::optional<double> startup_ns;
  Ceiling ceiling;
  CacheUse cache;
  std::vector<Turn> turns;
};

struct VariantResult {
  std::string name;
  Processor side = Processor::cpu;
  bool library = false;
  std::optional<std::string> block;
  Status status = Status::skipped;
  std::string reason;
  std::optional<std::string> note;
  std::optional<Timing> timing;

  /// The name, with the block if there is one: unique within a case.
  [[nodiscard]] std::string label() const { return block ? name + " " + *block : name; }
};

/// All that makes two cases the same job.
struct Params {
  std::string size;
  std::optional<std::string> precision;
  std::optional<int> channels;
  std::optional<int> window;
  std::optional<double> sigma;
  std::optional<std::string> image_hash;
  CacheState cache = CacheState::cold;
  HostMemory host_memory = HostMemory::pinned;
};

/// The least that any variant must do.
struct Work {
  double flops = 0;  ///< Zero where the arithmetic is not floating-point.
  double bytes = 0;
};

struct CaseResult {
  std::string workload;
  Params params;
  std::optional<std::string> image;
  Work work;
  std::optional<Estimate> cpu_copy_ns;
  std::optional<Estimate> gpu_copy_ns;
  std::vector<VariantResult> variants;
  std::vector<Warning> warnings;
};

/// One side's measured ceilings.
struct Peaks {
  Estimate fma_flop_per_s;
  std::optional<Estimate> tensor_flop_per_s;
  Estimate empty_call_ns;
};

struct CpuInfo {
  std::string model;
  int threads = 0;
  int threads_allowed = 0;
  std::string simd;
  std::uint64_t cache_bytes = 0;
  std::optional<Peaks> peaks;
};

struct GpuInfo {
  int device = 0;
  std::string name;
  std::string compute_capability;
  std::string code_path;
  std::string driver;
  int multiprocessors = 0;
  int max_block_threads = 0;
  int max_multiprocessor_threads = 0;
  int multiprocessor_registers = 0;
  std::uint64_t block_shared_bytes = 0;
  std::uint64_t multiprocessor_shared_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t cache_bytes = 0;
  int memory_bus_bits = 0;
  double max_sm_clock_mhz = 0;
  double memory_clock_mhz = 0;
  double context_ns = 0;
  double timer_overhead_ns = 0;
  std::optional<Peaks> peaks;
};

struct BuildInfo {
  std::string version;
  std::string commit;
  std::string type;
  std::string compiler;
  std::string flags;
  std::optional<std::string> toolkit;
  std::optional<std::string> gpu_architectures;
};

struct Machine {
  CpuInfo cpu;
  std::optional<GpuInfo> gpu;
  std::optional<std::string> no_gpu_reason;
  std::map<std::string, std::string> libraries;
  BuildInfo build;
};

struct Record {
  bool complete = false;
  bool profiled = false;
  std::string started_utc;
  std::uint64_t seed = 0;
  Machine machine;
  std::vector<Warning> warnings;
  std::vector<CaseResult> cases;
};

}  // namespace photofinish
