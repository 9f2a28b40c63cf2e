// What the counter leaves in its folder for each kernel, and how it is told which to count. A `count-N` file
// holds a KernelCounts, and then an InstructionCounts for each instruction that touched memory.
#pragma once

#include <array>
#include <cstdint>

#include "app/record/access.hpp"

namespace photofinish::explain {

inline constexpr const char* folder_variable = "PHOTOFINISH_EXPLAIN_FOLDER";
inline constexpr const char* library_variable = "PHOTOFINISH_EXPLAIN_SANITIZER";

/// A line for each kernel: its number, which of its launches, the block stride, the time limit in ns, whether
/// the process ends if it is cut short, the grid, the block and the symbol.
inline constexpr const char* plan_file = "plan";

/// Sums over requests. A request is one instruction of one warp.
template <class Number>
struct Tally {
  Number requests;
  Number lanes;
  Number sectors;
  Number ideal_sectors;
  Number cache_lines;  ///< Of 128 bytes.
  Number passes;       ///< Through the banks, which the L1 cache shares with shared memory.
  Number ideal_passes;
  Number new_sectors;   ///< That nothing in the launch had read before; or written, for a store.
  Number same_address;  ///< Of an atomic: the most lanes on one address.
};

struct WarpSample {
  std::uint32_t lanes;                    ///< A bit for each that took part. Zero if there is no sample.
  std::uint64_t addresses[warp_threads];  // NOLINT(modernize-avoid-c-arrays): device code fills it
};

/// Sample n is of a request that took at least 2^n times the fewest sectors or passes.
inline constexpr int waste_levels = 5;

/// Atomic operations on so many neighbouring bytes share a queue in the L2 cache.
inline constexpr int slice_bytes = 256;

struct InstructionCounts {
  std::uint64_t offset;  ///< In the kernel's code.
  Space space;
  AccessKind kind;
  std::uint32_t bytes;
  Tally<double> tally;
  double longest_queue;  ///< Of atomic operations at one slice, if this instruction makes them.
  std::array<WarpSample, waste_levels> samples;
};

enum class CountStatus : std::uint8_t {
  counted,
  not_patched,
  faulted,
  timed_out,
  ended_early,
  too_many_instructions
};

/// The kernel's own result is then wrong.
inline bool is_cut_short(CountStatus status) {
  return status == CountStatus::faulted || status == CountStatus::timed_out ||
         status == CountStatus::ended_early;
}

struct KernelCounts {
  CountStatus status;
  int error;  ///< The Sanitizer API's, if it is not patched.
  bool debug_build;
  bool other_accesses;  ///< It may use textures or bulk copies, which have no patch.
  bool too_many_pages;  ///< So `new_sectors` falls short.
  int registers;
  int shared_bytes;
  int local_bytes;
  int resident_blocks;  ///< That fit on a multiprocessor together.
};

}  // namespace photofinish::explain
