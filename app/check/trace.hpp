// All that was seen of one process. The analysis reads this and nothing else.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/check/source/source.hpp"

namespace photofinish::check {

/// Nanoseconds since the command was started.
using Time = std::int64_t;

/// By how much the GPU's timestamps may be off the host's. Nothing smaller is held against a program.
inline constexpr Time timestamp_error_ns = 20'000;

struct Span {
  Time start = 0;
  Time end = 0;

  [[nodiscard]] Time length() const { return end - start; }
};

struct Frame {
  std::string function;
  std::string file;  ///< Empty without debug information.
  int line = 0;
  std::string place;  ///< Such as "main.cu:12", or "main+0x4c".
};

/// Where a timer was read.
struct Site {
  std::string timer;
  std::vector<Frame> frames;  ///< The program's own, from the innermost outward. None if a library read it.
  std::string called;         ///< The function that the innermost of those called.
  bool by_benchmark = false;  ///< A library such as timeit read it for the program.
};

struct ClockReading {
  Span span;  ///< From the reading until the recorder had noted it.
  std::int64_t value_ns = 0;
  std::uint32_t site = 0;
  std::uint32_t thread = 0;
  bool counts_cpu_time = false;
  std::optional<Time> output_at;  ///< If the thread printed something before its next reading.
};

enum class Role : std::uint8_t { launch, copy, wait, allocation, startup, last_error, other };

struct Call {
  Span span;
  std::uint32_t name = 0;
  std::uint32_t thread = 0;
  std::uint16_t status = 0;
  Role role = Role::other;
};

enum class WorkKind : std::uint8_t { kernel, upload, download, device_copy, fill };

/// What the GPU did.
struct Work {
  Span span;
  Time launched_at = 0;
  std::uint64_t size = 0;  ///< In bytes, or for a kernel in threads.
  std::uint32_t name = 0;
  std::uint32_t thread = 0;
  std::uint32_t stream = 0;
  WorkKind kind = WorkKind::kernel;
  bool pageable = false;
  bool tunes = false;  ///< A compiler launched it, to choose among kernels.
  bool in_graph = false;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};

  [[nodiscard]] bool is_transfer() const { return kind == WorkKind::upload || kind == WorkKind::download; }
};

/// The recording of a CUDA event.
struct Mark {
  Time at = 0;
  std::uint32_t site = 0;
  std::uint32_t thread = 0;
  std::uint32_t stream = 0;
};

/// What the program asked cudaEventElapsedTime().
struct Elapsed {
  Mark start;
  Mark stop;
  std::optional<Time> ns;  ///< None if the events were not yet reached.
  std::uint32_t site = 0;
};

struct FailedLaunch {
  Time at = 0;
  std::uint32_t site = 0;
  std::uint32_t thread = 0;
  int status = 0;
  std::string kernel;
  std::uint64_t blocks = 0;
  std::uint64_t block_threads = 0;
  bool by_driver = false;  ///< Its status is then only returned, and not kept for cudaGetLastError().
};

/// Each list is in the order of time; work, in that of its launches.
struct Trace {
  std::vector<Site> sites;
  std::vector<std::string> names;
  std::vector<std::string> symbols;                ///< The same, before they were demangled.
  std::map<std::uint32_t, std::string> libraries;  ///< Of each kernel that is not the program's own, by name.
  std::map<std::string, Source> sources;           ///< Those files that could be read.
  std::vector<ClockReading> readings;
  std::vector<Call> calls;
  std::vector<Work> work;
  std::vector<Elapsed> elapsed;
  std::vector<FailedLaunch> failed_launches;
  std::vector<Span> startup;
  std::vector<Span> watching;
  std::set<std::uint32_t> script_threads;  ///< In Python, any other is a library's worker.
  std::string library;                     ///< Of a Python script: torch, cupy, jax, numba or python.
  bool launch_blocking = false;
  bool debug_code = false;
  bool lost_work = false;  ///< Some of the GPU's times are missing.
  std::optional<Time> full_at;
  std::optional<std::string> not_watched;
};

}  // namespace photofinish::check
