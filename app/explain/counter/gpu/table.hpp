// The device memory in which the patches count.
#pragma once

#include "app/explain/counts.hpp"

namespace photofinish::explain::counter {

using Counter = unsigned long long;  // The type that CUDA's atomic functions take.

inline constexpr unsigned most_instructions = 8192;
inline constexpr unsigned tally_copies = 16;  // So that the multiprocessors do not all queue at one.
inline constexpr unsigned atomic_bins = 1 << 16;
inline constexpr unsigned most_pages = 8192;
inline constexpr unsigned page_sectors = 1 << 16;

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot index a std::array
struct Slot {
  Space space;
  AccessKind kind;
  std::uint32_t bytes;
  Tally<Counter> tallies[tally_copies];
  WarpSample samples[waste_levels];
};

struct Settings {
  Counter block_stride;  ///< One block in this many runs.
  Counter time_limit_ns;
};

/// This part is copied back to the host.
struct Results {
  Settings settings;
  Counter start_ns;
  Counter threads_started;
  Counter threads_ended;
  unsigned dynamic_shared_bytes;
  bool timed_out;
  bool too_many_instructions;
  bool too_many_pages;
  bool has_async_barriers;
  Counter keys[most_instructions];  ///< A hash table, from an instruction's address to its slot.
  Slot slots[most_instructions];
  struct {
    Counter operations;
    unsigned slot;
  } bins[atomic_bins];  ///< By a hash of the address.
};

struct Table {
  Results results;
  Counter
      page_keys[most_pages];  ///< A hash table of the pages that were read, and of those that were written.
  unsigned touched[most_pages][page_sectors / 32];  ///< A bit for each sector.
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace photofinish::explain::counter
