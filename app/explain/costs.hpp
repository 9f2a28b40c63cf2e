// From a kernel's counts to the time that each fault costs. docs/explain.md has the model.
#pragma once

#include <vector>

#include "app/explain/profile.hpp"

namespace photofinish::explain {

struct Cost {
  CauseKind cause;
  double ns = 0;
  const Instruction* worst = nullptr;  ///< On the line that costs most. Null where the launch is at fault.
};

/// What keeps more warps off a multiprocessor.
enum class OccupancyLimit : std::uint8_t { grid, registers, shared_memory, block_size };

struct Occupancy {
  double share;  ///< Of the warps that a multiprocessor can hold.
  OccupancyLimit limit;
};

Occupancy occupancy_of(const Profile& profile);

/// The share of its warps' lanes that hold no thread, because the block is no multiple of a warp.
double lanes_without_threads(const Profile& profile);

/// How often the average byte is loaded or stored in that space. In shared memory, for each time that it is
/// stored.
double accesses_of_a_byte(const Profile& profile, Space space, AccessKind kind);

/// Whether it is near its ceiling, counting only the bytes that its threads asked for.
bool is_done(const Profile& profile);

/// The costliest first, and none that is under a tenth of the kernel's time.
std::vector<Cost> costs_of(const Profile& profile);

}  // namespace photofinish::explain
