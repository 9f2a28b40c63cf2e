// Why a kernel takes as long as it does. docs/explain.md says how each figure comes about.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/record/access.hpp"
#include "app/record/check.hpp"

namespace photofinish {

enum class CauseKind : std::uint8_t {
  uncoalesced,
  bank_conflict,
  atomic_contention,
  rereads,
  local_memory,
  idle_lanes,
  few_blocks,
  low_occupancy,
  short_kernel,
  debug_build
};

/// One request of one warp.
struct WarpAccess {
  Space space = Space::global;
  int bytes = 0;  ///< For each thread.
  std::vector<int> lanes;
  std::vector<std::uint64_t> offsets;  ///< For each of those, from a multiple of 128 bytes.
};

struct Cause {
  CauseKind cause = CauseKind::uncoalesced;
  std::optional<std::string> where;  ///< If one line is at fault.
  std::string message;
  std::string fix;
  double cost_ns = 0;
  std::optional<WarpAccess> warp;
};

/// The accesses of one kind on one line. They count sectors; in shared memory, passes.
struct LineCounts {
  std::string where;
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  std::uint64_t requests = 0;
  std::uint64_t actual = 0;
  std::uint64_t ideal = 0;
};

/// Every field is absent if the kernel was not explained.
struct Explanation {
  std::optional<std::vector<Cause>> causes;  ///< The costliest first.
  std::optional<std::vector<LineCounts>> lines;
  std::optional<std::vector<SourceLine>> source;
  std::optional<bool> done;                ///< It is near the ceiling, with no byte wasted.
  std::optional<double> sampled;           ///< The share of blocks from which the counts are scaled up.
  std::optional<std::string> not_counted;  ///< What is missing from the counts, and why.

  /// Null if there is none.
  [[nodiscard]] const Cause* first_cause() const {
    return causes && !causes->empty() ? &causes->front() : nullptr;
  }
};

/// Of all the launches of a kernel, the figures are for a typical one with the grid that took the most time.
struct ExplainedKernel : Explanation {
  std::string name;
  std::uint64_t launches = 0;
  double total_ns = 0;
  double time_ns = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::optional<double> bytes;
  std::optional<double> ceiling;  ///< The time of a copy of those bytes, over the kernel's.
};

struct ExplainedProgram {
  std::vector<std::string> command;  ///< Only the program's base name.
  int exit_status = 0;
  double kernels_ns = 0;  ///< Of all launches together.
  std::vector<ExplainedKernel> kernels;
  std::vector<std::string> caveats;
};

}  // namespace photofinish
