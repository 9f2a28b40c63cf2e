// Everything that a run found out. Every view is drawn from these types alone.
// docs/result-format.md describes each field.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/record/check.hpp"
#include "app/record/explanation.hpp"
#include "photofinish/types.hpp"

namespace photofinish {

inline constexpr int format_version = 1;

enum class Processor : std::uint8_t { cpu, gpu };
enum class Status : std::uint8_t { ok, wrong, failed, skipped };
/// The causes of `skipped` that are no obstacle to the variant itself.
enum class Skip : std::uint8_t { too_slow, profiled };
enum class Bound : std::uint8_t { memory, compute, launch };
enum class CacheState : std::uint8_t { cold, mixed, warm };
enum class HostMemory : std::uint8_t { pinned, pageable, staged, mapped };
enum class Verdict : std::uint8_t { reproduced, not_reproduced, skipped, failed };

/// A median with its 95% interval.
struct Estimate {
  double median = 0;
  std::array<double, 2> ci95{};
};

struct Speedup : Estimate {
  std::string baseline;
  bool tie = false;
  std::optional<bool> undecided;  ///< Present where the data shows neither a difference nor a tie.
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

struct Latency : Estimate {
  double p99 = 0;
  std::uint64_t samples = 0;
  std::optional<std::vector<Turn>> turns;  ///< With transfers: one sample each, the median of the turn's.
};

struct Ceiling {
  Bound bound = Bound::memory;
  double fraction = 0;
  std::optional<double> peak_flop_per_s;  ///< Of the units that it is held against, for floating-point work.
};

struct CacheUse {
  CacheState state = CacheState::warm;
  std::uint64_t buffer_sets = 0;
  std::uint64_t rotation_bytes = 0;
};

/// A call with its upload and download, from one kind of host memory.
struct Route {
  HostMemory host_memory = HostMemory::pinned;
  Latency end_to_end_ns;
  std::optional<Speedup> end_to_end_speedup;
};

/// One stage of a pipeline, timed by itself.
struct StageTime {
  std::string name;
  double time_ns = 0;
  double output_bytes = 0;
};

struct Percentiles {
  double median = 0;
  double p99 = 0;
  double max = 0;
};

/// With frames that arrive on a clock.
struct Paced {
  double fps = 0;
  Percentiles latency_ns;  ///< From a frame's arrival to its result, on the host.
  std::uint64_t frames = 0;
  std::uint64_t late_frames = 0;  ///< Not done when the next arrived.
  double cpu_ns = 0;              ///< Of all threads, for each frame.
};

/// How many streams at the pace of --fps a variant carries.
struct Streams {
  std::uint64_t count = 0;     ///< Whole batches, so 0 if it does not keep up with one.
  std::optional<Paced> paced;  ///< The run at that load which confirmed it.
};

/// What only a variant with a right answer has.
struct Timing : Accuracy {
  std::uint64_t iterations = 0;
  std::uint64_t samples = 0;
  std::string timer;
  Estimate time_ns;
  std::optional<Latency> host_ns;     ///< What a GPU variant's call takes on the host, without waiting.
  std::optional<Estimate> kernel_ns;  ///< The card's part alone, where `time_ns` has the host's work in it.
  std::optional<Speedup> speedup;
  /// One for each kind of host memory that was timed. A CPU variant has the case's own kind, and moves
  /// nothing.
  std::vector<Route> routes;
  std::optional<Estimate> stream_frames_per_s;
  std::optional<std::vector<StageTime>> stages;
  std::optional<bool> fused;        ///< It does some successive stages in one pass.
  std::optional<double> decode_ns;  ///< The part of its time that decodes files, timed alone.
  std::optional<Paced> paced;
  std::optional<Streams> streams;
  std::optional<Estimate> frame_ns;  ///< The mean over the files of a stream, with any transfers.
  std::optional<double> startup_ns;
  std::optional<bool> impossible;  ///< The hardware cannot do the work in this time, so no report uses it.
  Ceiling ceiling;
  CacheUse cache;
  std::vector<Turn> turns;

  /// Null if it was not timed.
  [[nodiscard]] const Route* route(HostMemory memory) const {
    const auto found = std::ranges::find(routes, memory, &Route::host_memory);
    return found == routes.end() ? nullptr : &*found;
  }
};

/// A kernel as it was launched.
struct Launch {
  std::array<std::uint64_t, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
  std::uint64_t shared_bytes = 0;
  std::uint64_t local_bytes = 0;
  double occupancy = 0;   ///< The share of a multiprocessor's warps that its blocks can fill.
  double idle_lanes = 0;  ///< The share of its warps' lanes that hold no thread.
};

/// A row of a kernel that races with several values of its macros.
struct Tuning {
  std::string kernel;   ///< The name that its rows have in common.
  std::string flags;    ///< The options that give this row alone.
  bool winner = false;  ///< Of the heats before the race.
};

/// Up to so many rows of a tuned kernel all race, and are all shown.
inline constexpr std::size_t few_tuned_rows = 8;

/// Whose grid and block a user's kernel races with.
enum class LaunchSource : std::uint8_t { main, text, options, ours };

/// A user's kernel, as the compiler saw it. Its figures are zero if it did not compile for this block.
struct KernelInfo {
  std::string file;
  std::string entry;
  int registers = 0;
  std::uint64_t spill_bytes = 0;
  std::uint64_t shared_bytes = 0;
  std::optional<std::string> path;  ///< Of the file. A saved one has few folders, or none.
  std::optional<std::string> call;  ///< The options that say how it was called.
  std::optional<Tuning> tuning;
  std::optional<LaunchSource> launch_from;
  std::optional<std::vector<std::string>> limits;  ///< Such as "squares only".
};

/// What --fail-if-slower makes of a variant.
enum class Gate : std::uint8_t { within, slower, undecided };

/// A variant against its older self. Each ratio is the new time over the old, within rounds.
struct Change {
  std::optional<std::string> old;  ///< The label of that row. None if the older code has no such variant.
  std::optional<Estimate> time;    ///< On the card alone, for a GPU variant. None unless both have a time.
  std::optional<Estimate> with_host;
  std::optional<Gate> gate;
};

struct VariantResult {
  std::string name;
  Processor side = Processor::cpu;
  bool library = false;
  std::optional<std::string> block;
  Status status = Status::skipped;
  std::string reason;
  std::optional<Skip> skip;
  std::optional<std::string> note;
  std::optional<Timing> timing;
  std::vector<Launch> launches;
  std::optional<KernelInfo> kernel;
  std::optional<bool> old;  ///< It is of the code that --against named.
  std::optional<Change> change;
  Explanation explanation;

  /// The name, with the block if there is one: unique within a case.
  [[nodiscard]] std::string label() const { return block ? name + " " + *block : name; }
};

using ParamValue = std::variant<double, bool, std::string>;

/// All that makes two cases the same job.
struct Params {
  std::string size;
  std::map<std::string, ParamValue> values;          ///< The workload's own parameters, and its hashes.
  std::optional<std::vector<std::string>> resident;  ///< The buffers that stay on the card.
  CacheState cache = CacheState::cold;
  HostMemory host_memory = HostMemory::pinned;

  auto operator<=>(const Params&) const = default;
};

/// The least that any variant must do.
struct Work {
  double flops = 0;  ///< Zero where the arithmetic is not floating-point.
  double bytes = 0;
  std::optional<int> frames;  ///< Of a batch.
};

/// The case's inputs on their way to the card, and its output on its way back, each alone on the bus.
struct TransferTimes {
  HostMemory host_memory = HostMemory::pinned;
  Estimate upload_ns;
  Estimate download_ns;
  std::optional<Estimate> both_ways_ns;  ///< A frame of a stream that has no kernel.
};

/// Small JPEG files, in base64.
struct Thumbnails {
  std::string input;
  std::string output;
};

/// The user's files that made a stream.
struct Frames {
  std::uint64_t count = 0;
  std::uint64_t found = 0;  ///< With those that there was no room for.
  std::string raced;        ///< The one that the variants' other figures are for.
  Estimate decode_ns;       ///< The mean for a file, on one thread.
  int threads = 0;
  Estimate decode_together_ns;  ///< The same while each of so many threads decodes a file.
};

struct CaseResult {
  std::string workload;
  Params params;
  std::optional<std::string> image;
  std::optional<std::string> taps;
  std::optional<Frames> frames;
  std::optional<std::vector<std::string>> notes;  ///< What was done to the input, a line each.
  Work work;
  std::optional<Estimate> cpu_copy_ns;
  std::optional<Estimate> gpu_copy_ns;
  std::optional<Estimate> cpu_yardstick_ns;  ///< Of a fixed piece of work, timed in every round.
  std::vector<TransferTimes> transfers;
  std::vector<VariantResult> variants;
  std::vector<Warning> warnings;
  std::optional<Thumbnails> thumbnails;
};

/// A label of the form "row: column" is a cell of a table.
struct Measurement {
  std::string label;
  double value = 0;
  std::string unit;
  std::optional<std::array<double, 2>> ci95;

  [[nodiscard]] Estimate estimate() const { return {value, ci95.value_or(std::array{value, value})}; }
};

struct PitfallResult {
  std::string name;
  Verdict verdict = Verdict::skipped;
  std::string reason;
  std::string symptom;
  std::string why;
  std::vector<std::string> wrong_code;
  std::vector<std::string> right_code;
  std::string rule;
  std::optional<double> factor;
  std::optional<std::string> note;
  std::vector<Measurement> measurements;  ///< The wrong one, the right one, and then any others.
};

/// One side's measured ceilings.
struct Peaks {
  Estimate fma_flop_per_s;
  std::optional<Estimate> tensor_flop_per_s;
  Estimate empty_call_ns;
  Estimate fp64_flop_per_s;
};

struct CpuInfo {
  std::string model;
  int threads = 0;
  int threads_allowed = 0;
  std::string simd;
  std::uint64_t cache_bytes = 0;
  std::optional<Peaks> peaks;
  std::optional<bool> virtual_machine;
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
  std::optional<bool> integrated;  ///< It shares the CPU's memory, as on a Jetson.

  /// Memory moves data on both edges of its clock.
  [[nodiscard]] double bus_bytes_per_s() const { return 2e6 * memory_clock_mhz * memory_bus_bits / 8; }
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

struct Against {
  std::string code;  ///< A git revision, or a file's name.
  std::optional<double> limit_percent;
};

struct Record {
  bool complete = false;
  bool profiled = false;
  std::optional<bool> ranked;  ///< It is of many kernel files, and its reports are a ranking of those.
  std::optional<Against> against;
  std::string started_utc;
  std::uint64_t seed = 0;
  Machine machine;
  std::vector<Warning> warnings;
  std::vector<CaseResult> cases;
  std::vector<PitfallResult> pitfalls;
  std::optional<ProgramCheck> check;
  std::optional<ExplainedProgram> explain;
};

}  // namespace photofinish
